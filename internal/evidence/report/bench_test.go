package report_test

import (
	"context"
	"fmt"
	"testing"

	"cairn/internal/event"
	"cairn/internal/evidence/report"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

// BenchmarkAFleetsYears makes and signs a report of 10,000 senders that each delivered on
// every day of three years.
func BenchmarkAFleetsYears(b *testing.B) {
	const senders, months = 10_000, 36
	var month store.MonthOfArrivals
	for day := range month {
		month[day][store.Chained] = 20_000
	}
	for i, backend := range trailtest.Backends {
		b.Run(backend.Name, func(b *testing.B) {
			r := open(b, i)
			now := r.Now().Month()
			var elements []string
			var states []store.State
			for n := range senders {
				key := event.SenderKey{Source: "agents", Sender: fmt.Sprint("host-", n)}
				elements = append(elements, trailtest.Element(key.Sender, "1", "ls"))
				for ago := range months {
					states = append(states, store.State{StateKey: store.StateKey{SenderKey: key, Key: store.ArrivalsKey(now.Start(-ago).Month())}, Value: month.Bytes()})
				}
			}
			r.Send(elements...)
			must(b, r.Writer.Amend(b.Context(), func(ctx context.Context, tx *store.Tx, _ writer.Moment) error { return tx.PutStates(ctx, states) }))
			for b.Loop() {
				made := r.report(now.Start(-months), 0)
				_, err := report.Sign(made, r.Writer.SignStatement)
				must(b, err)
				if len(made.Senders) != senders {
					b.Fatal(made.Summary)
				}
			}
		})
	}
}
