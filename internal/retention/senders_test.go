package retention_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source/corvo"
	"cairn/internal/source/kinds"
	"cairn/internal/testkit/trailtest"
)

func TestSendersProofsGoOnAfterADrop(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		deliver := func(name string, header http.Header, body []byte) {
			kind, err := kinds.For(config.Source{Name: name, Kind: name})
			must(t, err)
			tr.Submit(tr.Prepare(kind, &event.Delivery{Source: name, Kind: name, Via: event.ViaHTTP, Headers: kind.Headers(header), Body: body}))
		}
		vault, herd := &sample.UniSSH{Instance: "aQ==", Now: time.Now().Add(-time.Hour)}, sample.NewCodeHerder(1, time.Now().Add(-time.Hour))
		agent := corvo.Batch{Stream: "s", First: 1, HeartbeatSeconds: 60}
		// work has each sender do a little, and returns what delivers that.
		work := func() (send func()) {
			vault.Record("login", "alice")
			batch, deliveries := vault.Batch(vault.Log[len(vault.Log)-1]), herd.QuarterHour(2)
			element := trailtest.Jobs("h", int(agent.First), int(agent.First))[0]
			body := trailtest.Array(string(agent.Element("h")), element)
			agent.First, agent.Prev = agent.First+1, corvo.Chain(agent.Prev, []byte(element))
			return func() {
				deliver("unissh", nil, batch)
				deliver("corvo", nil, body)
				for _, d := range deliveries {
					deliver("codeherder", d.Header("secret"), d.Body)
				}
			}
		}
		work()()
		last := work()
		last()
		apply(t, tr, twoMonths, drop(fill(tr, 3)[0]))

		last() // its answer was lost
		work()()
		if alarms := tr.Events("type:finding.*"); len(alarms) > 0 {
			t.Errorf("false alarms: %+v", alarms)
		}

		work() // and this is lost
		work()()
		var got []string
		for _, f := range tr.Findings(event.Open) {
			got = append(got, f.Source+" "+string(f.Kind))
		}
		slices.Sort(got)
		if strings.Join(got, ", ") != "codeherder gap, codeherder missing, corvo gap, unissh gap" {
			t.Errorf("got %q", got)
		}
	})
}
