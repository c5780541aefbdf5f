package writer_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

// A modelSender counts, in the plainest way, what the trail should conclude.
type modelSender struct {
	config.Sender
	heard, retired, silent bool
	// unheard counts served time since its last delivery.
	unheard  time.Duration
	silences int
}

// Time passes in steps of 30 s and thresholds fall between steps, so the real
// time that a run takes decides nothing.
func TestSilenceAgreesWithAModel(t *testing.T) {
	const step = 30 * time.Second
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		trails, runs, silences := []*trailtest.Trail{tr, tr.Join()}, 0, 0
		rapid.Check(t, func(rt *rapid.T) {
			runs++
			var senders []*modelSender
			var listed []config.Sender
			for i, after := range []time.Duration{59 * time.Second, 89 * time.Second, config.Off} {
				listed = append(listed, config.Sender{Name: fmt.Sprint(runs, "-", i), SilentAfter: after})
				senders = append(senders, &modelSender{Sender: listed[i]})
			}
			p := policy(config.Off, listed...)
			var sinceDown time.Duration
			down := func(w watched) { w.Advance(time.Hour); sinceDown = 0; w.tick() }
			down(watched{tr, t, p})

			actions := []string{"serve", "serve", "serve", "serve", "deliver", "deliver", "import", "retire", "reinstate", "restart", "down"}
			for range 20 {
				w := watched{trails[rapid.IntRange(0, 1).Draw(rt, "instance")], t, p}
				s := senders[rapid.IntRange(0, 2).Draw(rt, "sender")]
				d := writer.Decision{SenderKey: event.SenderKey{Source: "agents", Sender: s.Name}}
				switch action := actions[rapid.Uint64().Draw(rt, "action")%uint64(len(actions))]; {
				case action == "serve":
					w.Advance(step)
					for range rapid.IntRange(1, 3).Draw(rt, "ticks") {
						watched{trails[rapid.IntRange(0, 1).Draw(rt, "ticker")], t, p}.tick()
					}
					sinceDown += step
					for _, s := range senders {
						s.unheard += step
						if s.heard && !s.retired && !s.silent && min(s.unheard, sinceDown) >= s.SilentAfter {
							s.silent = true
							s.silences++
						}
					}
				case action == "deliver":
					w.hear(event.ViaHTTP, s.Name)
					s.heard, s.retired, s.silent, s.unheard = true, false, false, 0
				case action == "import":
					w.hear(event.ViaImport, s.Name)
				case action == "retire" && s.heard:
					must(t, w.Writer.Retire(t.Context(), d))
					s.retired, s.silent = true, false
				case action == "reinstate" && s.heard:
					must(t, w.Writer.Reinstate(t.Context(), d))
					s.retired = false
				case action == "restart":
					w.Start()
					must(t, w.Writer.Reconsider(t.Context(), p))
				case action == "down":
					down(w)
				}

				findings, err := w.Reader.Findings(t.Context())
				must(t, err)
				all, open, statuses := map[string]int{}, map[string]int{}, w.statuses()
				for _, f := range findings {
					all[f.Sender]++
					if f.State == event.Open {
						open[f.Sender]++
					}
				}
				for _, s := range senders {
					if all[s.Name] != s.silences || (open[s.Name] == 1) != s.silent || (statuses[s.Name] == watch.Silent) != s.silent {
						rt.Fatalf("%+v is %s, with %d findings, %d open", *s, statuses[s.Name], all[s.Name], open[s.Name])
					}
				}
			}
			silences += senders[0].silences + senders[1].silences
		})
		t.Log(silences, "silences")
		equal(t, "some senders fell silent", silences > 0, true)
		tr.MustVerify()
	})
}
