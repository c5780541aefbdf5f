package writer_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"cairn/internal/testkit/trailtest"
)

// BenchmarkCommit measures the writer without HTTP, so that a change to the commit shows at its
// largest. An operation is one event.
func BenchmarkCommit(b *testing.B) {
	for _, backend := range trailtest.Backends {
		for _, load := range []struct{ senders, batch int }{{20, 500}, {200, 2}, {1, 1}} {
			b.Run(fmt.Sprintf("%s/%d senders of %d", backend.Name, load.senders, load.batch), func(b *testing.B) {
				tr := trailtest.Open(b, backend.New(b))
				var sent atomic.Int64
				var senders errgroup.Group
				b.ResetTimer()
				for host := range load.senders {
					senders.Go(func() error {
						for {
							last := int(sent.Add(int64(load.batch)))
							if last-load.batch >= b.N {
								return nil
							}
							elements := jobs(fmt.Sprint("host-", host), last-load.batch+1, last)
							if _, err := tr.Writer.Submit(b.Context(), tr.Batch(elements...)); err != nil {
								return err
							}
						}
					})
				}
				must(b, senders.Wait())
			})
		}
	}
}
