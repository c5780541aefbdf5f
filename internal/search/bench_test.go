package search_test

import (
	"fmt"
	"testing"

	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
)

// BenchmarkExportOneSender should cost the same for each event, however many there are, and
// however large their deliveries.
func BenchmarkExportOneSender(b *testing.B) {
	for _, events := range []int{20_000, 200_000} {
		tr := trailtest.OnSQLite(b)
		for quarter := range 4 {
			tr.Send(trailtest.Jobs("h1", quarter*events/4, (quarter+1)*events/4-1)...)
		}
		for _, where := range []string{"rows", "segments"} {
			if where == "segments" {
				tr.Seal()
			}
			b.Run(fmt.Sprint(events, "-in-", where), func(b *testing.B) {
				for b.Loop() {
					visited := 0
					err := search.Each(b.Context(), tr.View(), request{Query: parse(b, "sender:h1")}, func(search.Record) error {
						visited++
						return nil
					})
					if err != nil || visited != events {
						b.Fatalf("%d events, %v", visited, err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
			})
		}
	}
}
