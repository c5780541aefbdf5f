package codeherder

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/testkit/trailtest"
)

// history draws an honest history, does at most one harm to it, and returns the
// findings that are then due.
func history(t *rapid.T) ([]sent, wants) {
	h := sample.NewCodeHerder(rapid.Uint64().Draw(t, "seed"), start)
	h.OCSF = rapid.Bool().Draw(t, "ocsf")
	var all []sent
	quarter := func() { all = append(all, h.QuarterHour(rapid.IntRange(0, 4).Draw(t, "events"))...) }
	for range rapid.IntRange(1, 4).Draw(t, "quarters") {
		quarter()
	}
	// The newest deliveries are unproven, so the harm is done before two more digests.
	i := rapid.IntRange(0, len(all)-1).Draw(t, "victim")
	victim, extra := all[i], stranger(sample.NewCodeHerder(0, all[i].At))
	quarter()
	quarter()
	padded := victim
	padded.Body = append(slices.Clone(victim.Body), ' ')

	switch harm := rapid.SampledFrom([]string{"none", "none", "delete", "edit", "rival", "insert", "spoil"}).Draw(t, "harm"); {
	case harm == "delete" && victim.Seq == 1:
		return without(all, victim), nil // as if joined at digest 2
	case harm == "delete" && victim.Seq > 1:
		return without(all, victim), wants{event.KindGap: fmt.Sprintf("1 digest has not arrived: seq %d.", victim.Seq)}
	case harm == "delete":
		return without(all, victim), wants{event.KindMissing: ": " + victim.ID + "."}
	case harm == "edit":
		all[i] = padded
		return all, wants{event.KindAltered: ": " + victim.ID + "."}
	case harm == "rival":
		return append(all, padded), wants{event.KindAltered: ": " + victim.ID + "."}
	case harm == "insert":
		return append(all, extra), wants{event.KindUnlisted: ": " + extra.ID + "."}
	case harm == "spoil" && victim.Seq > 0:
		all[i].Body = bytes.Replace(victim.Body, []byte(`"digestHash":"`), []byte(`"digestHash":"0`), 1)
		return all, wants{event.KindChainBreak: victim.ID, event.KindAltered: ": " + victim.ID + "."}
	}
	return all, nil
}

// scramble repeats some deliveries, shuffles them all, and cuts them into batches.
func scramble(t *rapid.T, all []sent) (batches [][]sent) {
	all = slices.Concat(all, rapid.SliceOfN(rapid.SampledFrom(all), 0, 6).Draw(t, "repeats"))
	all = rapid.Permutation(all).Draw(t, "order")
	for len(all) > 0 {
		n := rapid.IntRange(1, min(len(all), 5)).Draw(t, "batch")
		batches, all = append(batches, all[:n]), all[n:]
	}
	return batches
}

// The seed is fixed, so that a run is repeatable.
func seeded[T any](n int, draw func(*rapid.T) T) (examples []T) {
	for seed := range n {
		examples = append(examples, rapid.Custom(draw).Example(seed))
	}
	return examples
}

type scenario struct {
	orderly []sent
	batches [][]sent
	want    wants
}

func drawScenario(t *rapid.T) (s scenario) {
	s.orderly, s.want = history(t)
	s.batches = scramble(t, s.orderly)
	return s
}

func TestAnyOrderSettlesToTheRightFindings(t *testing.T) {
	tried := wants{}
	for seed, s := range seeded(1000, drawScenario) {
		maps.Copy(tried, s.want)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			orderly, scrambled := newReceiver(t).deliver(s.orderly...).want(s.want), newReceiver(t)
			if s.want == nil && orderly.alarms > 0 {
				t.Fatal("a false alarm was raised on the way")
			}
			for i, batch := range s.batches {
				if i%2 == 0 {
					scrambled.deliver(batch...)
				} else {
					scrambled.load(batch...)
				}
			}
			if !maps.Equal(scrambled.findings(), orderly.findings()) || scrambled.standing() != orderly.standing() {
				t.Fatalf("scrambled: %q %+v\norderly: %q %+v", scrambled.findings(), scrambled.standing(), orderly.findings(), orderly.standing())
			}
		})
	}
	if len(tried) != 5 {
		t.Errorf("not every kind of finding was tried: %q", tried)
	}
}

func TestOnARealTrailWithRestartsAndTwoInstances(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		instances := []*trailtest.Trail{tr, tr.Join()}
		for seed, s := range seeded(20, drawScenario) {
			name := fmt.Sprint("herd-", seed)
			for i, batch := range s.batches {
				if i == len(s.batches)/2 {
					instances[seed%2].Start()
				}
				// A batch is sent all at once, so commits race and are grouped.
				done := make(chan error)
				for j, d := range batch {
					instance := instances[(i+j)%2]
					b := instance.Prepare(Kind{}, &event.Delivery{
						Source: name, Kind: Name, Via: event.ViaHTTP, Headers: url.Values{HeaderDelivery: {d.ID}}, Body: d.Body,
					})
					go func() { _, err := instance.Writer.Submit(t.Context(), b); done <- err }()
				}
				for range batch {
					trailtest.Must(t, <-done)
				}
			}
			found := wants{}
			for _, f := range tr.Findings(event.Open) {
				if f.Source == name {
					found[f.Kind] = f.Detail
				}
			}
			s.want.compare(t, found)
			if got := len(tr.Events("source:" + name)); got != len(s.orderly) {
				t.Fatalf("seed %d: %d events are stored, want %d", seed, got, len(s.orderly))
			}
		}
		tr.MustVerify()
	})
}
