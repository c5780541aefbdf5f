package rule

import (
	"fmt"
	"strings"
	"testing"

	"cairn/internal/testkit/trailtest"
)

// BenchmarkRuleByActor should cost the same for each event, however long the backlog is.
func BenchmarkRuleByActor(b *testing.B) {
	for _, events := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				tr := trailtest.OnSQLite(b)
				f := started(b, tr, configure(b, "busy", "q = 'auid:1000'", "count = 50", "by = 'actor'", "window = '1h'"))
				for first := 0; first < events; first += 1000 {
					jobs := trailtest.Jobs("h", first, first+999)
					for i := range jobs {
						jobs[i] = strings.Replace(jobs[i], `"user":{`, fmt.Sprintf(`"user":{"names":{"auid":"user-%d"},`, i%100), 1)
					}
					tr.Send(jobs...)
				}
				b.StartTimer()
				for pause := poll - 1; pause != poll; {
					var err error
					pause, err = f.step(b.Context())
					must(b, err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
		})
	}
}
