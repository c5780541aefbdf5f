package bench

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cairn/internal/pgtest"
	"cairn/internal/trail"
)

var (
	events       = flag.Int("events", 1_000_000, "how many events each system gets; the long trail has ten times as many")
	victoriaLogs = flag.String("victoria-logs", "", "the program, if it is to be measured")
)

// results holds each figure by its unit, and then by system.
var results = map[string]map[string]float64{}

func report(b *testing.B, system, unit string, value float64) {
	b.ReportMetric(value, unit)
	if results[unit] == nil {
		results[unit] = map[string]float64{}
	}
	results[unit][system] = value
}

func TestMain(m *testing.M) {
	status := pgtest.Main(m)
	for _, unit := range slices.Sorted(maps.Keys(results)) {
		fmt.Printf("%-32s", unit)
		for _, system := range slices.Sorted(maps.Keys(results[unit])) {
			fmt.Printf("  %s %.1f", system, results[unit][system])
			if base := results[unit]["baseline"]; base > 0 && system != "baseline" {
				fmt.Printf(" (%.2f×)", results[unit][system]/base)
			}
		}
		fmt.Println()
	}
	os.Exit(status)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// eachStore gives each a new trail, whose commits reach the disk.
func eachStore(b *testing.B, run func(b *testing.B, name string, l trail.Location)) {
	b.Run("postgres", func(b *testing.B) { run(b, "postgres", trail.Location{Data: b.TempDir(), Database: pgtest.Durable(b)}) })
	b.Run("sqlite", func(b *testing.B) { run(b, "sqlite", trail.Location{Data: b.TempDir()}) })
}

// The same three searches, as each system spells them. Each finds the rare events.
var searches = []struct{ unit, cairn, sql, logsQL string }{
	{"ms/rare-word", rare, "args_text ilike '%" + rare + "%'", "i(" + rare + ")"},
	{"ms/any-field", "json.event.process.cwd:/" + rare, "event #>> '{event,process,cwd}' = '/" + rare + "'", `event.process.cwd:="/` + rare + `"`},
	{"ms/anywhere", "raw:" + rare, "event::text ilike '%" + rare + "%'", "*:" + rare},
}

func timeSearch(b *testing.B, system, unit string, search func() (found int)) {
	report(b, system, unit, milliseconds(median(func() {
		if found, want := search(), (*events+rareEvery-8*batchSize)/rareEvery; found != want {
			b.Errorf("%s found %d, not %d", unit, found, want)
		}
	})))
}

func BenchmarkBaseline(b *testing.B) {
	database := pgtest.Durable(b)
	empty := settle(b, database)
	server, pool := startBaseline(b, database)
	rate, _ := server.send(b, newInput(b, *events, time.Hour), 0, *events/batchSize)
	report(b, "baseline", "events/s", rate)
	report(b, "baseline", "B/event", (settle(b, database)-empty)/float64(*events))
	for _, s := range searches {
		timeSearch(b, "baseline", s.unit, func() (found int) {
			must(b, pool.QueryRow(b.Context(), "select count(*) from (select * from audit_event where "+s.sql+" order by occurred_at desc limit 100) page").Scan(&found))
			return found
		})
	}
}

func BenchmarkVictoriaLogs(b *testing.B) {
	if *victoriaLogs == "" {
		b.Skip("give its program with -victoria-logs, as make bench does")
	}
	dir := b.TempDir()
	p := startVictoriaLogs(b, *victoriaLogs, dir)
	rate, _ := p.send(b, newInput(b, *events, time.Hour), 0, *events/batchSize)
	report(b, "victorialogs", "events/s", rate)
	_, _ = target{url: p.base + "/internal/force_flush"}.post(nil, 0)
	for _, s := range searches {
		timeSearch(b, "victorialogs", s.unit, func() int {
			return strings.Count(text(b, p.base+"/select/logsql/query?limit=100&query="+url.QueryEscape(s.logsQL)), "\n")
		})
	}
	report(b, "victorialogs", "MB", p.peak(b))
	p.stop()
	report(b, "victorialogs", "B/event", folderSize(b, dir)/float64(*events))
}

func BenchmarkCairn(b *testing.B) {
	eachStore(b, func(b *testing.B, name string, l trail.Location) {
		size := func() float64 {
			if l.Database == "" {
				return folderSize(b, l.Data)
			}
			return settle(b, l.Database)
		}
		in, batches, empty := newInput(b, *events, time.Hour), *events/batchSize, size()
		p := startCairn(b, l)
		rate, _ := p.send(b, in, 0, batches)
		report(b, name, "events/s", rate)

		// Sieves, which take room and serve searches, are made as the server checks its new events.
		began := time.Now()
		for p.checked(b) < *events {
			time.Sleep(time.Second)
		}
		report(b, name, "s/check-catches-up", time.Since(began).Seconds())
		for _, s := range searches {
			timeSearch(b, name, s.unit, func() int {
				return strings.Count(text(b, p.base+"/api/events?q="+url.QueryEscape("source:agents "+s.cairn)), `"position"`)
			})
		}
		peak := p.peak(b)
		p.stop()
		report(b, name, "B/event", (size()-empty)/float64(*events))

		began = time.Now()
		if out, err := cairn(l, "verify").CombinedOutput(); err != nil {
			b.Fatalf("%s", out)
		}
		report(b, name, "verified/s", float64(*events)/time.Since(began).Seconds())

		p = startCairn(b, l)
		rate, longest := underReading(b, p, func() (float64, time.Duration) { return p.send(b, in, batches, batches+batches/5) })
		report(b, name, "events/s-while-read", rate)
		report(b, name, "ms/longest-answer-while-read", milliseconds(longest))
		report(b, name, "MB", max(peak, p.peak(b)))
	})
}

// underReading runs ingest beside an export of everything, and four searches that must read every event's bytes.
func underReading(b *testing.B, p process, ingest func() (float64, time.Duration)) (float64, time.Duration) {
	var readers sync.WaitGroup
	done := make(chan struct{})
	for _, path := range append(slices.Repeat([]string{"/api/events?q=raw:%7C%7E"}, 4), "/api/export") {
		readers.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					get(b, p.base+path, io.Discard, 503) // a search may run out of time
				}
			}
		})
	}
	defer readers.Wait()
	defer close(done)
	return ingest()
}

func BenchmarkSmallSenders(b *testing.B) {
	eachStore(b, func(b *testing.B, name string, l trail.Location) {
		p, in := startCairn(b, l), newInput(b, 100_000_000, time.Hour)
		for first, n := range []int{1, 200} {
			var senders sync.WaitGroup
			sent, began := make([]float64, n), time.Now()
			for i := range n {
				senders.Go(func() {
					for ; time.Since(began) < 10*time.Second; sent[i]++ {
						body := append(in.appendEvent([]byte("["), first+i, int(sent[i])), ']')
						if status, said := p.post(bytes.NewReader(body), len(body)); status != 204 {
							b.Errorf("%d %s", status, said)
							return
						}
					}
				})
			}
			senders.Wait()
			var total float64
			for _, each := range sent {
				total += each
			}
			report(b, name, fmt.Sprintf("events/s-from-%d-small-senders", n), total/time.Since(began).Seconds())
		}
		report(b, name, "MB-with-small-senders", p.peak(b))
	})
}

func BenchmarkLargeBodies(b *testing.B) {
	eachStore(b, func(b *testing.B, name string, l trail.Location) {
		p := startCairn(b, l)
		body, each := newInput(b, 2_000_000, time.Hour).large(0, 32<<20)
		bodies, began := max(*events/5000, 2), time.Now()
		var senders sync.WaitGroup
		for i := range bodies {
			senders.Go(func() {
				for status := 0; status != 204; {
					var said string
					if status, said = p.post(&renamed{rest: body, host: fmt.Appendf(nil, "host-%03d", i)}, len(body)); status != 204 && status != 503 && status != 0 {
						b.Errorf("%d %s", status, said)
						return
					} else if status != 204 {
						time.Sleep(5 * time.Second)
					}
				}
			})
		}
		senders.Wait()
		report(b, name, "events/s-in-large-bodies", float64(bodies*each)/time.Since(began).Seconds())
		report(b, name, "MB-with-large-bodies", p.peak(b))
		if got := text(b, p.base+"/api/count?q=source:agents"); !strings.Contains(got, fmt.Sprintf(`"count":%d,`, bodies*each)) {
			b.Errorf("got %s, want %d", got, bodies*each)
		}
	})
}

// renamed reads host-000's body as another host's, with no copy of the whole.
type renamed struct{ rest, host, ready []byte }

func (r *renamed) Read(p []byte) (int, error) {
	if len(r.ready) == 0 {
		if len(r.rest) == 0 {
			return 0, io.EOF
		}
		end := min(64<<10, len(r.rest))
		if next := bytes.Index(r.rest[end:], []byte(`{"v":1,`)); next >= 0 {
			end += next
		} else {
			end = len(r.rest)
		}
		r.ready, r.rest = bytes.ReplaceAll(r.rest[:end], []byte("host-000"), r.host), r.rest[end:]
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}
