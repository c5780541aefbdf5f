package unissh_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/source/unissh"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/words"
)

// A story is what a server sent, and the findings that it must end with.
type story struct {
	sent []entry
	want findings
}

// tell makes an honest history, and then spoils it in at most one way.
func tell(rng *rand.Rand) story {
	u := server(4 + rng.IntN(60))
	first := rng.IntN(2) * rng.IntN(len(u.Log)-3)
	log := u.Log[first:]
	i := 1 + rng.IntN(len(log)-2)
	seq := log[i].Seq
	at := words.Ranges(event.Between(seq, seq))
	with := func(edit func(*entry)) []entry { return slices.Concat(log[:i], edited(log[i], edit), log[i+1:]) }
	switch rng.IntN(7) {
	case 0:
		return story{slices.Concat(log[:i], log[i+1:]), findings{gap: at}}
	case 1:
		return story{with(func(e *entry) { e.Blob, e.Entry = []byte("{}"), []byte("{}") }), findings{broken: at}}
	case 2:
		return story{with(func(e *entry) { e.Hash[31]++ }), findings{broken: words.Ranges(event.Between(seq, seq+1))}}
	case 3:
		return story{with(func(e *entry) { e.Entry = []byte("{}") }), findings{altered: at}}
	case 4, 5:
		var abandoned []entry
		var lost event.Ranges
		for range 1 + rng.IntN(2) {
			kept := first + 2 + rng.IntN(len(u.Log)-first-2)
			lost.Add(int64(kept+1), int64(len(u.Log)))
			abandoned = append(abandoned, u.Restore(kept)...)
			record(u, 1+rng.IntN(40), "logout")
		}
		return story{slices.Concat(u.Log[first:], abandoned), findings{rollback: words.Ranges(lost)}}
	}
	return story{log, findings{}}
}

// scramble cuts entries into batches, repeats some and shuffles them all.
func scramble(rng *rand.Rand, entries []entry) (batches [][]entry) {
	for largest := 1 + rng.IntN(20); len(entries) > 0; {
		size := min(1+rng.IntN(largest), len(entries))
		batches = append(batches, entries[:size])
		if rng.IntN(4) > 0 {
			entries = entries[size:]
		}
	}
	rng.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	return batches
}

func TestAnyOrderSettlesAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		s := tell(rng)
		newReceiver(t).send(scramble(rng, s.sent)...).want(s.want)
	})
}

func TestOrderlyArrivalRaisesNothingOnTheWay(t *testing.T) {
	r := newReceiver(t)
	for batch := range slices.Chunk(server(100).Log[41:], 7) {
		r.send(batch, batch)
	}
	if len(r.said) > 0 {
		t.Errorf("got %v", r.said)
	}
}

func deliver(tr *trailtest.Trail, instance string, entries []entry) {
	body := (&sample.UniSSH{Instance: instance}).Batch(entries...)
	tr.Submit(tr.Prepare(unissh.Kind{}, &event.Delivery{Source: "vault", Kind: "unissh", Via: event.ViaHTTP, Headers: url.Values{}, Body: body}))
}

func TestRestartsAndTwoInstances(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		instances := []*trailtest.Trail{tr, tr.Join()}
		for seed := range uint64(16) {
			rng, name := rand.New(rand.NewPCG(seed, 1)), fmt.Sprint("seed-", seed)
			s := tell(rng)
			for _, batch := range scramble(rng, s.sent) {
				one := instances[rng.IntN(2)]
				if rng.IntN(30) == 0 {
					one.Start()
				}
				deliver(one, name, batch)
			}
			got := findings{}
			for _, f := range tr.Findings(event.Open) {
				if f.Sender == name {
					got[f.Kind] = seqs.FindStringSubmatch(f.Detail)[1]
				}
			}
			if stored := len(tr.Events("sender:" + name)); !maps.Equal(got, s.want) || stored != len(s.sent) {
				t.Errorf("%s: got %d events and %v, want %d and %v", name, stored, got, len(s.sent), s.want)
			}
		}
		tr.MustVerify()
	})
}

// BenchmarkDelivery commits a batch of 100 after a history of each length.
func BenchmarkDelivery(b *testing.B) {
	for _, backend := range trailtest.Backends {
		tr, u := trailtest.Open(b, backend.New(b)), server(0)
		send := func(entries int) {
			record(u, entries, "login")
			deliver(tr, u.Instance, u.Log[len(u.Log)-entries:])
		}
		for _, history := range []int{1000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/after=%d", backend.Name, history), func(b *testing.B) {
				for len(u.Log) < history {
					send(min(history, 10_000))
				}
				for b.Loop() {
					send(100)
				}
			})
		}
	}
}
