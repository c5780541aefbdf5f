package archive_test

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/segment/archive"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify"
)

// BenchmarkMonth archives the sample host's events from each of many hosts, in deliveries
// of 500, and verifies the files.
func BenchmarkMonth(b *testing.B) {
	for _, hosts := range []int{30, 150} {
		b.Run(fmt.Sprint(hosts), func(b *testing.B) { benchmarkMonth(b, hosts) })
	}
}

// peakHeap returns the most that was live at any collection before stop was closed.
func peakHeap(stop <-chan struct{}) (peak uint64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for runtime.GC(); ; {
		metrics.Read(live)
		peak = max(peak, live[0].Value.Uint64())
		select {
		case <-stop:
			return peak
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func benchmarkMonth(b *testing.B, hosts int) {
	tr, m, raw := trailtest.OnSQLite(b), custody.Month{}, 0
	for host := range hosts {
		events := bytes.ReplaceAll(bytes.TrimSpace(sample.Events()), []byte("web-01"), fmt.Append(nil, "web-", host))
		raw += len(events)
		for batch := range slices.Chunk(strings.Split(string(events), "\n"), 500) {
			tr.Send(batch...)
		}
	}
	end, err := tr.Reader.End(b.Context())
	trailtest.Must(b, err)
	m.Month, m.Last = tr.Now().Month(), end-1
	a := &archive.Archive{Place: archive.Folder(b.TempDir()), FileEvents: 1 << 20, FileBytes: 2 << 30}
	var writing, reading time.Duration
	stop, peak := make(chan struct{}), make(chan uint64, 1)
	go func() { peak <- peakHeap(stop) }()
	for b.Loop() {
		began := time.Now()
		m.Files, err = a.Write(b.Context(), "a", m, tr.Reader)
		trailtest.Must(b, err)
		writing, began = writing+time.Since(began), time.Now()
		trailtest.Must(b, a.Read(b.Context(), m, func(events store.EventSource) error {
			r, err := verify.Range(b.Context(), verify.Options{Trail: tr.Reader, Key: tr.Key()}, events, 0, end)
			if err == nil && r.Sound != end {
				b.Fatal(r.Failures())
			}
			return err
		}))
		reading += time.Since(began)
	}
	close(stop)
	b.ReportMetric(float64(<-peak)/1e6, "live-MB")
	b.ReportMetric(float64(raw)/float64(end), "raw-B/event")
	b.ReportMetric(float64(m.Files[0].Size)/float64(end), "file-B/event")
	b.ReportMetric(float64(end)*float64(b.N)/writing.Seconds(), "written/s")
	b.ReportMetric(float64(end)*float64(b.N)/reading.Seconds(), "verified/s")
}
