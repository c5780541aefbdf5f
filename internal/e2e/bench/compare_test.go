package bench

import (
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"cairn/internal/testkit/pgtest"
	"cairn/internal/trail"
)

// A system is one of those compared.
type system struct {
	process
	// measure runs once it has all the events.
	measure func(b *testing.B, name string)
}

// alone runs work while the system, which is otherwise frozen, has the machine.
func (s system) alone(work func()) {
	if s.cmd != nil {
		_ = s.cmd.Process.Signal(syscall.SIGCONT)
		defer func() { _ = s.cmd.Process.Signal(syscall.SIGSTOP) }()
	}
	work()
}

// BenchmarkCompare has the systems take their events in turns, since a shared machine's speed
// drifts by more than they differ.
func BenchmarkCompare(b *testing.B) {
	const turns = 4
	in, batches := newInput(b, *events, time.Hour), *events/batchSize
	names, systems, took := []string{}, map[string]system{}, map[string]float64{}
	add := func(name string, s system) { names, systems[name] = append(names, name), s; s.alone(func() {}) }
	add("baseline", baselineSystem(b))
	if *victoriaLogs != "" {
		add("victorialogs", victoriaLogsSystem(b))
	}
	add("postgres", cairnSystem(b, in, trail.Location{Data: b.TempDir(), Database: pgtest.Durable(b)}))
	add("sqlite", cairnSystem(b, in, trail.Location{Data: b.TempDir()}))
	for turn := range turns {
		for _, name := range names {
			systems[name].alone(func() {
				began := time.Now()
				systems[name].send(b, in, turn*batches/turns, (turn+1)*batches/turns)
				took[name] += time.Since(began).Seconds()
			})
		}
	}
	for _, name := range names {
		b.Run(name, func(b *testing.B) {
			report(b, name, "events/s", float64(*events)/took[name])
			systems[name].alone(func() { systems[name].measure(b, name) })
		})
	}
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

func baselineSystem(b *testing.B) system {
	database := pgtest.Durable(b)
	empty := settle(b, database)
	server, pool := startBaseline(b, database)
	return system{process{target: server}, func(b *testing.B, name string) {
		report(b, name, "B/event", (settle(b, database)-empty)/float64(*events))
		for _, s := range searches {
			timeSearch(b, name, s.unit, func() (found int) {
				must(b, pool.QueryRow(b.Context(), "select count(*) from (select * from audit_event where "+s.sql+" order by occurred_at desc limit 100) page").Scan(&found))
				return found
			})
		}
	}}
}

func victoriaLogsSystem(b *testing.B) system {
	dir := b.TempDir()
	p := startVictoriaLogs(b, *victoriaLogs, dir)
	return system{p, func(b *testing.B, name string) {
		_, _ = target{url: p.base + "/internal/force_flush"}.post(nil, 0)
		for _, s := range searches {
			timeSearch(b, name, s.unit, func() int {
				return strings.Count(text(b, p.base+"/select/logsql/query?limit=100&query="+url.QueryEscape(s.logsQL)), "\n")
			})
		}
		report(b, name, "MB", p.peak(b))
		p.stop()
		report(b, name, "B/event", folderSize(b, dir)/float64(*events))
	}}
}

func cairnSystem(b *testing.B, in *input, l trail.Location) system {
	size := func(b *testing.B) float64 {
		if l.Database == "" {
			return folderSize(b, l.Data)
		}
		return settle(b, l.Database)
	}
	empty, p := size(b), startCairn(b, l)
	return system{p, func(b *testing.B, name string) {
		// Sieves, which take room and serve searches, are made as the server checks its new events.
		for p.checked(b) < *events {
			time.Sleep(time.Second)
		}
		for _, s := range searches {
			timeSearch(b, name, s.unit, func() int {
				return strings.Count(text(b, p.base+"/api/events?q="+url.QueryEscape("source:agents "+s.cairn)), `"position"`)
			})
		}
		peak := p.peak(b)
		p.stop()
		report(b, name, "B/event", (size(b)-empty)/float64(*events))

		began := time.Now()
		if out, err := cairn(l, "verify").CombinedOutput(); err != nil {
			b.Fatalf("%s", out)
		}
		report(b, name, "verified/s", float64(*events)/time.Since(began).Seconds())

		p, batches := startCairn(b, l), *events/batchSize
		rate, longest := underReading(b, p, func() (float64, time.Duration) { return p.send(b, in, batches, batches+batches/10) })
		report(b, name, "events/s-while-read", rate)
		report(b, name, "ms/longest-answer-while-read", milliseconds(longest))
		report(b, name, "MB", max(peak, p.peak(b)))
	}}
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
