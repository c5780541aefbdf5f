package redact_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/testkit/trailtest"
)

// BenchmarkRedact erases one event from a month of 200,000, and reports the longest that a
// commit beside it had to wait.
func BenchmarkRedact(b *testing.B) {
	for _, backend := range trailtest.Backends {
		b.Run(backend.Name, func(b *testing.B) {
			tr := trailtest.Open(b, backend.New(b))
			for batch := range 40 {
				var elements []string
				for n := range 5000 {
					elements = append(elements, trailtest.Element("a", fmt.Sprint(batch, "-", n), "job", rand.Text(), rand.Text()))
				}
				tr.Send(elements...)
			}
			ctx, stop := context.WithCancel(b.Context())
			server, longest := tr.Join(), make(chan time.Duration)
			go func() { longest <- longestCommit(ctx, server) }()
			var position int64
			for b.Loop() {
				_, err := eraser(tr).Erase(b.Context(), requestsFor([]event.Event{{Position: position}}))
				must(b, err)
				position++
			}
			stop()
			b.ReportMetric((<-longest).Seconds(), "s-waited")
			b.ReportMetric(float64(size(b, tr)>>20), "MiB")
		})
	}
}

func longestCommit(ctx context.Context, server *trailtest.Trail) (longest time.Duration) {
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		began := time.Now()
		_, _ = server.Writer.Submit(ctx, server.Batch(trailtest.Element("b", rand.Text(), "ls")))
		longest = max(longest, time.Since(began))
	}
	return longest
}

func size(b *testing.B, tr *trailtest.Trail) (bytes int64) {
	if tr.Location.Database != "" {
		must(b, tr.Store.DB.QueryRow("select pg_database_size(current_database())").Scan(&bytes))
		return bytes
	}
	file, err := os.Stat(tr.Location.SQLitePath())
	must(b, err)
	return file.Size()
}

// BenchmarkRedactMany should cost about the same for each event, however many are erased at once.
func BenchmarkRedactMany(b *testing.B) {
	for _, events := range []int{100, 1000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				tr := trailtest.OnSQLite(b)
				for first := 0; first < events; first += 25 {
					tr.Send(trailtest.Jobs("a", first, first+24)...)
				}
				requests := requestsFor(tr.Events("source:agents"))
				b.StartTimer()
				_, err := eraser(tr).Erase(b.Context(), requests)
				must(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*events), "µs/event")
		})
	}
}
