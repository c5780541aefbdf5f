package corvo_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/intake/importer"
	"cairn/internal/source"
	"cairn/internal/source/corvo"
	"cairn/internal/words"
)

// numbered returns the body with the events first to last of an honest stream.
func numbered(first, last int) []byte {
	b := corvo.Batch{Stream: "s", First: int64(first), HeartbeatSeconds: 60}
	var elements [][]byte
	for n := 1; n <= last; n++ {
		if element := fmt.Appendf(nil, `{"id":%d,"host":"h","event":{"n":"<%d>"}}`, n, n); n < first {
			b.Prev = corvo.Chain(b.Prev, element)
		} else {
			elements = append(elements, element)
		}
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(slices.Insert(elements, 0, b.Element("h")), []byte(",")))
}

// receive returns the findings after the bodies.
func receive(t *rapid.T, bodies [][]byte) (findings []string) {
	checked, known := &importer.Offline{}, map[string]bool{}
	for _, body := range bodies {
		events, err := corvo.Kind{}.Read(&event.Delivery{Body: body}, 100)
		if err != nil {
			t.Fatal(err)
		}
		a := source.Arrival{SenderKey: events[0].SenderKey(), Via: event.ViaHTTP}
		for _, e := range events {
			arrived := source.Arrived{Event: &e}
			if known[e.Identity] || e.Heartbeat > 0 {
				arrived.Novelty = source.Duplicate
			}
			known[e.Identity], a.Events = true, append(a.Events, arrived)
		}
		checked.Check(corvo.Kind{}.Checker(), a)
	}
	for _, f := range checked.Outcome("h").Findings {
		findings = append(findings, string(f.Kind)+": "+words.Finding(f.Fact))
	}
	return findings
}

func TestBatchesInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(2, 9), 1, 12).Draw(t, "sizes")
		victim, mishap := rapid.IntRange(0, len(sizes)-1).Draw(t, "victim"), rapid.IntRange(0, 2).Draw(t, "mishap")
		var bodies [][]byte
		want, last := "", 0
		for i, size := range sizes {
			first := last + 1
			last += size
			switch body := numbered(first, last); {
			case i == victim && mishap == 1:
				want = fmt.Sprintf("gap: %d events that the agent sent did not arrive: number %d to %d.", size, first, last)
			case i == victim && mishap == 2:
				bodies = append(bodies, bytes.Replace(body, []byte("<"), []byte("!"), 1))
				want = fmt.Sprintf("chain_break: The batch that ends at number %d is", last)
			case rapid.Bool().Draw(t, "split and repeated"):
				bodies = append(bodies, body, numbered(first, first), numbered(first+1, last))
			default:
				bodies = append(bodies, body)
			}
		}
		bodies = append(bodies, numbered(last+1, last))
		got := receive(t, rapid.Permutation(bodies).Draw(t, "order"))
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.HasPrefix(got[0], want)) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestABatchThatMakesNoSenseIsAnEvent(t *testing.T) {
	for _, body := range [][]byte{
		bytes.Replace(numbered(1, 0), []byte(`"first":1`), []byte(`"first":-1`), 1),
		[]byte(`[{"cairn_batch":7}]`),
	} {
		if events, err := (corvo.Kind{}).Read(&event.Delivery{Body: body}, 1); err != nil || len(events) != 1 || events[0].Heartbeat != 0 {
			t.Errorf("got %+v, %v", events, err)
		}
	}
	if events, err := (corvo.Kind{}).Read(&event.Delivery{Body: numbered(1, 2)}, 2); err != nil || len(events) != 3 {
		t.Errorf("the batch's own element counted against the limit: %v", err)
	}
}

func TestRawLinesAreTheContent(t *testing.T) {
	read := func(rest string) source.Event {
		e, err := corvo.ReadElement([]byte(`{"id":"1.000:1",` + rest + `}`))
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	whole := read(`"raw":["type=A x","type=B y"]`)
	for rest, want := range map[string][2]bool{
		`"raw":["type=A x","type=B y"],"event":{"user":{"names":{"uid":"pat"}}}`: {true, true},
		`"raw_base64":["dHlwZT1BIHg=","dHlwZT1CIHk="]`:                           {true, true},
		`"raw":["type=A x","type=B z"]`:                                          {true, false},
		`"raw":["type=A x"]`:                                                     {false, false},
	} {
		if e := read(rest); [2]bool{e.Identity == whole.Identity, bytes.Equal(e.Content, whole.Content)} != want {
			t.Errorf("got %q and %q for %s", e.Identity, e.Content, rest)
		}
	}
}
