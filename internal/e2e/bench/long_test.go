package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

const year = 365 * 24 * time.Hour

// age stores a year of events through the real writer, with its clock set to when they occur.
func age(b *testing.B, l trail.Location, in *input, batches int) {
	const connections = 8
	tr := trailtest.OpenAt(b, l, -year)
	defer tr.Stop()
	// Sealing goes on beside the ingest, as it would in a server.
	ctx, stop := context.WithCancel(b.Context())
	var sealing sync.WaitGroup
	sealing.Go(func() { sealWhileFull(ctx, b, tr) })
	for first := 0; first < batches; first += hosts {
		tr.Advance(event.At(in.at(hosts, (first/hosts+1)*batchSize)).Sub(tr.Now()))
		must(b, tr.Store.PrepareMonths(b.Context()))
		var senders sync.WaitGroup
		for i := range connections {
			senders.Go(func() {
				var body []byte
				for n := first + i; n < min(first+hosts, batches); n += connections {
					body = in.batch(body, n, array)
					tr.Submit(tr.Prepare(in.kind, &event.Delivery{Source: in.source, Kind: "corvo", Via: event.ViaHTTP, Body: body}))
				}
			})
		}
		senders.Wait()
	}
	stop()
	sealing.Wait()
}

// sealWhileFull makes only full segments. A server's own schedule would take every event of the
// past year for a day old.
func sealWhileFull(ctx context.Context, b *testing.B, tr *trailtest.Trail) {
	sealer := tr.Sealer(0)
	for ctx.Err() == nil {
		waiting, err := sealer.Waiting(b.Context())
		if err == nil && waiting.Count() < segment.MostEvents {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		_, sealErr := sealer.SealNext(b.Context(), ledger.MaxPosition)
		_, pruneErr := sealer.Prune(b.Context())
		if err := errors.Join(err, sealErr, pruneErr, sealer.Reclaim(b.Context(), store.Reuse)); err != nil {
			b.Error(err)
			return
		}
	}
}

// overview is what that screen asks for, all at once, over the last day or the last year.
func overview(b *testing.B, p process, from string) {
	search := url.Values{"q": {"NOT source:cairn"}, "from": {from}, "to": {"now"}}.Encode()
	var requests sync.WaitGroup
	for _, path := range []string{"integrity", "findings", "senders?limit=1", "sinks", "histogram?buckets=90&" + search, "top?fields=actor,sender,exe&limit=7&" + search} {
		requests.Go(func() { get(b, p.base+"/api/"+path, io.Discard) })
	}
	requests.Wait()
}

func BenchmarkLongTrail(b *testing.B) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprint(times, "x"), func(b *testing.B) {
			eachStore(b, func(b *testing.B, name string, l trail.Location) {
				name = fmt.Sprint(name, "-", times, "x")
				measureLongTrail(b, name, l, times**events/batchSize)
			})
		})
	}
}

func measureLongTrail(b *testing.B, name string, l trail.Location, batches int) {
	in := newInput(linux(b), batches*batchSize, year)
	in.name = "year"
	in.step = (year - time.Hour) / time.Duration((batches+hosts-1)/hosts*batchSize)
	empty := sizeOf(b, l)
	age(b, l, in, batches)
	seal(b, l)
	report(b, name, "year:B/event", (sizeOf(b, l)-empty)/float64(batches*batchSize))

	p := startCairn(b, l, in)
	measure := func(what string, work func()) {
		began := time.Now()
		work()
		report(b, name, "year:first-ms/"+what, milliseconds(time.Since(began)))
		report(b, name, "year:ms/"+what, milliseconds(median(work)))
	}
	measure("newest-page", func() { get(b, p.base+"/api/events?limit=200&q=NOT+source:cairn", io.Discard) })
	measure("overview-of-a-day", func() { overview(b, p, "-24h") })
	measure("overview-of-a-year", func() { overview(b, p, "-365d") })
	var halfWay struct{ Events []struct{ Position int64 } }
	must(b, json.Unmarshal([]byte(text(b, p.base+"/api/events?limit=1&to=-180d&q=exe:/usr/bin/date")), &halfWay))
	one := fmt.Sprint(p.base, "/api/events/", halfWay.Events[0].Position)
	measure("login", func() { get(b, one+"/session", io.Discard) })
	measure("event-and-proof", func() {
		get(b, one, io.Discard)
		get(b, one+"/proof", io.Discard)
	})
	body := in.batch(nil, batches/2, array)
	measure("redelivery", func() {
		if status, said := p.post(bytes.NewReader(body), len(body)); status != 204 {
			b.Errorf("%d %s", status, said)
		}
	})
	if got := (question{route: "/api/count?q="}).askCairn(b, p, in.source); got != batches*batchSize {
		b.Errorf("the trail has %d events after the redeliveries, and should have %d", got, batches*batchSize)
	}
	answers{}.timeAll(b, name, in.workload, func(q question) int { return q.askCairn(b, p, in.source) })

	more := *events / 4 / batchSize
	rate, _ := p.send(b, newInput(in.workload, more*batchSize, 10*time.Minute), 0, more)
	report(b, name, "year:events/s", rate)
	report(b, name, "year:MB", p.peak(b))
	p.stop()
}
