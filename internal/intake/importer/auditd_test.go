package importer_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/intake/importer"
	"cairn/internal/source"
	"cairn/internal/source/corvo"
	"cairn/internal/testkit/testenv"
	"cairn/internal/writer"
)

// A tap is a Target that shows each delivery's body to a function.
type tap struct {
	importer.Offline
	see func(body []byte)
}

func (t *tap) Put(d *event.Delivery, events []source.Event, _ source.Checker) func(context.Context) (writer.Result, error) {
	t.see(d.Body)
	return func(context.Context) (writer.Result, error) { return writer.Result{Stored: len(events)}, nil }
}

// importLogs writes each log to a file in dir, named by its index.
func importLogs(dir string, logs ...string) (elements, unparsed []string, err error) {
	var paths []string
	for i, log := range logs {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
		if err := os.WriteFile(paths[i], []byte(log), 0o600); err != nil {
			return nil, nil, err
		}
	}
	err = importPaths(paths, func(body []byte) { elements = slices.AppendSeq(elements, strings.Lines(string(body))) },
		func(where string) { unparsed = append(unparsed, filepath.Base(where)) })
	return slices.Sorted(slices.Values(elements)), unparsed, err
}

func importPaths(paths []string, see func([]byte), unparsed func(string)) error {
	_, err := importer.Run(context.Background(), importer.Options{Target: &tap{see: see}, Checker: corvo.Kind{}.Checker(), MaxRecord: 1 << 20},
		func(im *importer.Import) error { return im.Auditd("h", paths, unparsed) })
	return err
}

func TestOverlappingAuditLogsAreOneLog(t *testing.T) {
	// Each event has three lines, and a time of its own.
	var lines []string
	for i := range 60 {
		lines = append(lines, fmt.Sprintf("type=%s msg=audit(%d.000:1): pid=1\n", []string{"SYSCALL", "PATH", "PROCTITLE"}[i%3], i/3))
	}
	dir := t.TempDir()
	want, _, err := importLogs(dir, strings.Join(lines, ""))
	if err != nil || len(want) != 20 {
		t.Fatalf("%d events: %v", len(want), err)
	}
	rapid.Check(t, func(t *rapid.T) {
		var logs []string
		for start := 0; start < len(lines); {
			end := rapid.IntRange(start+1, len(lines)).Draw(t, "end")
			logs = append(logs, strings.Join(lines[rapid.IntRange(0, start).Draw(t, "from"):end], ""))
			start = end
		}
		if got, _, err := importLogs(dir, rapid.Permutation(logs).Draw(t, "files")...); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %d events: %v", len(got), err)
		}
	})
}

func TestWhatIsNoAuditLog(t *testing.T) {
	const good = "type=USER msg=audit(1.000:1): pid=1\n"
	for log, cause := range map[string]string{
		strings.Repeat("x\n", 100) + good:         "no audit record in its first 100 lines",
		strings.ReplaceAll(good+good, "\n", "\r"): "carriage return",
		gzipped(good): "it is compressed",
		"type=USER msg=audit(01/02/26 10:00:00.000:1) : pid=1\n": "ausearch -i",
	} {
		if got, _, err := importLogs(t.TempDir(), good, log); len(got) > 0 || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %d events and %v", cause, len(got), err)
		}
	}
	got, unparsed, err := importLogs(t.TempDir(), "", "x\n\n"+good+"x\n")
	if err != nil || len(got) != 3 || !slices.Equal(unparsed, []string{"1:1", "1:4"}) {
		t.Errorf("%d events, unparsed at %q: %v", len(got), unparsed, err)
	}
}

func TestAHoleOfAnySizeCostsNoRecord(t *testing.T) {
	const first, second = "type=SYSCALL msg=audit(1.000:1): pid=1\n", "type=PROCTITLE msg=audit(1.000:1): proctitle=\"a\"\n"
	dir := t.TempDir()
	want, _, err := importLogs(dir, first+second)
	if err != nil || len(want) != 1 {
		t.Fatalf("%d events: %v", len(want), err)
	}
	// The limit on a line is 1 MiB. The files are in the wrong order, and one is all hole.
	for _, size := range []int{1, 4096, 1<<20 - 10, 1 << 20, 5 << 20} {
		hole := strings.Repeat("\x00", size)
		got, unparsed, err := importLogs(dir, hole+second+hole, hole+first, hole)
		if err != nil || !slices.Equal(got, want) || len(unparsed) > 0 {
			t.Errorf("a hole of %d: got %.300q, unparsed at %q: %v", size, got, unparsed, err)
		}
	}
}

// BenchmarkAuditdMemory shows that the live heap does not grow with the log.
func BenchmarkAuditdMemory(b *testing.B) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprint(times, "x"), func(b *testing.B) {
			var log []byte
			for i := range times {
				log = append(log, bytes.ReplaceAll(testenv.RecordedLog(b), []byte("audit(179"), fmt.Appendf(nil, "audit(16%d", i))...)
			}
			path := filepath.Join(b.TempDir(), "audit.log")
			if err := os.WriteFile(path, log, 0o600); err != nil {
				b.Fatal(err)
			}
			var peak uint64
			for b.Loop() {
				if err := importPaths([]string{path}, func([]byte) {
					var stats runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&stats)
					peak = max(peak, stats.HeapAlloc)
				}, nil); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(peak)/1e6, "live-MB")
		})
	}
}
