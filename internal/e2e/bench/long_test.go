package bench

import (
	"fmt"
	"io"
	"net/url"
	"sync"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/source/corvo"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

const year = 365 * 24 * time.Hour

// age stores a year of events through the real writer, with its clock set to when they occur.
func age(b *testing.B, l trail.Location, in *input, batches int) {
	const connections = 8
	tr := trailtest.OpenAt(b, l, -year)
	defer tr.Stop()
	for first := 0; first < batches; first += hosts {
		tr.Advance(event.At(in.at(hosts, (first/hosts+1)*batchSize)).Sub(tr.Now()))
		must(b, tr.Store.PrepareMonths(b.Context()))
		var senders sync.WaitGroup
		for i := range connections {
			senders.Go(func() {
				var body []byte
				for n := first + i; n < min(first+hosts, batches); n += connections {
					body = in.batch(body, n, array)
					tr.Submit(tr.Prepare(corvo.Kind{}, &event.Delivery{Source: "agents", Kind: "corvo", Via: event.ViaHTTP, Body: body}))
				}
			})
		}
		senders.Wait()
	}
}

// overview is what that screen asks for, all at once, over the last day or the last year.
func overview(b *testing.B, p process, from string) {
	search := url.Values{"q": {"NOT source:cairn"}, "from": {from}, "to": {"now"}}.Encode()
	var requests sync.WaitGroup
	for _, path := range []string{"integrity", "findings", "senders", "sinks", "histogram?buckets=90&" + search, "top?fields=actor,sender,exe&limit=7&" + search} {
		requests.Go(func() { get(b, p.base+"/api/"+path, io.Discard) })
	}
	requests.Wait()
}

func BenchmarkLongTrail(b *testing.B) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprint(times, "x"), func(b *testing.B) {
			eachStore(b, func(b *testing.B, name string, l trail.Location) {
				name = fmt.Sprint(name, "-", times, "x")
				stored, more := times**events/batchSize, *events/2/batchSize
				in := newInput(b, stored*batchSize, year)
				in.step = (year - time.Hour) / time.Duration((stored+hosts-1)/hosts*batchSize)
				age(b, l, in, stored)
				if l.Database != "" {
					settle(b, l.Database)
				}
				p := startCairn(b, l)
				report(b, name, "ms/newest-page", milliseconds(median(func() { get(b, p.base+"/api/events?limit=200&q=NOT+source:cairn", io.Discard) })))
				report(b, name, "ms/overview", milliseconds(median(func() { overview(b, p, "-24h") })))
				report(b, name, "ms/overview-of-a-year", milliseconds(median(func() { overview(b, p, "-365d") })))
				rate, _ := p.send(b, newInput(b, more*batchSize, 10*time.Minute), 0, more)
				report(b, name, "events/s-on-a-long-trail", rate)
				report(b, name, "MB-on-a-long-trail", p.peak(b))
			})
		})
	}
}
