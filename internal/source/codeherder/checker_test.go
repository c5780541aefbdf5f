package codeherder

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/source"
)

// With three events a quarter, each digest leaves the third to the next one.
func subscribe() *sample.CodeHerder { return sample.NewCodeHerder(1, start) }

func TestJoiningAnywhereRaisesNoAlarm(t *testing.T) {
	all := quarters(subscribe(), 4, 6)
	for i := 7; i < len(all); i++ {
		if r := newReceiver(t).deliver(all[i:]...).says("joined in mid-chain"); r.alarms > 0 {
			t.Fatalf("joining at %d: %q", i, r.findings())
		}
	}
}

func TestALossJustAfterJoining(t *testing.T) {
	all := quarters(subscribe(), 3, 3)
	// The first record of digest 3 came after a delivery that the anchor lists.
	newReceiver(t).deliver(without(all[5:], all[6])...).want(wants{event.KindMissing: all[6].ID})
	newReceiver(t).deliver(without(all[7:], all[8])...).want(wants{event.KindMissing: "1 delivery is listed in a digest and not here: " + all[8].ID})
}

func TestHistoryBeforeTheAnchorIsCheckedOnceLoaded(t *testing.T) {
	all := quarters(subscribe(), 3, 3)
	newReceiver(t).deliver(all[6:]...).want(nil).says("proven from digest 2 to 3").
		load(without(all[:6], all[4])...).want(wants{event.KindMissing: all[4].ID}).
		load(all...).want(nil).says("proven from digest 1 to 3; 2 deliveries wait for the next digest")
}

// stranger returns a delivery that h knows nothing of, minted at h's time.
func stranger(h *sample.CodeHerder) sent {
	other := sample.NewCodeHerder(99, h.Now)
	other.RandomIDs = h.RandomIDs
	return other.Event("task.done", "", nil)
}

func TestUnlistedWaitsForTheDigestThatIsDue(t *testing.T) {
	h := subscribe()
	r := newReceiver(t).deliver(h.QuarterHour(3)...)
	h.Wait(11 * time.Minute)
	extra := stranger(h)
	h.Wait(4 * time.Minute)
	r.deliver(extra, h.Send(h.Seal(false))).want(nil)
	third, fourth := h.QuarterHour(3), h.QuarterHour(3)
	r.deliver(third[:3]...).deliver(fourth...).want(wants{event.KindGap: "seq 3"}).says("unproven for want of a digest").
		deliver(third[3]).want(wants{event.KindUnlisted: "1 delivery is in no digest, and should be by now: " + extra.ID})
}

func TestIDsThatHoldNoUsefulTime(t *testing.T) {
	for name, extra := range map[string]func(*sample.CodeHerder) sent{
		"random": func(h *sample.CodeHerder) sent { h.RandomIDs = true; return stranger(h) },
		"future": func(*sample.CodeHerder) sent { return stranger(sample.NewCodeHerder(2, start.AddDate(9, 0, 0))) },
		"absent": func(*sample.CodeHerder) sent { return sent{Body: []byte("{}")} },
	} {
		t.Run(name, func(t *testing.T) {
			h, r := subscribe(), newReceiver(t)
			d := extra(h)
			r.now = start
			r.deliver(d)
			for _, d := range quarters(h, 6, 3) {
				r.now = d.At
				r.deliver(d)
			}
			r.want(wants{event.KindUnlisted: "1 delivery is in no digest, and should be by now: " + d.ID})
		})
	}
}

func TestOnlyAWholeChainJudgesAnUndatedImport(t *testing.T) {
	h := subscribe()
	h.RandomIDs = true
	extra := stranger(h)
	newReceiver(t).load(append(quarters(h, 9, 3), extra)...).want(nil).loadFinal(h.Seal(true)).want(wants{event.KindUnlisted: extra.ID})
}

func TestBadDigestsCoverNothing(t *testing.T) {
	h := subscribe()
	first := h.QuarterHour(3)
	second := h.Seal(false)
	lie := second
	lie.Records = []sample.HerdRecord{{Delivery: "ghost", Sum: "00"}, {Delivery: first[0].ID, Sum: "00"}}
	invalid := h.Send(lie)
	lie.Rehash()
	rival, honest := h.Send(lie), h.Send(second)
	lie.Subscription = "theirs"
	lie.Rehash()

	begin := func() *receiver { return newReceiver(t).deliver(first...) }
	begin().deliver(invalid).want(wants{event.KindChainBreak: invalid.ID + " is digest 2 but does not match its digestHash"})
	begin().deliver(h.Send(lie)).want(wants{event.KindChainBreak: `another subscription, "theirs"`})
	forked := wants{event.KindChainBreak: "two different digests at seq 2"}
	begin().deliver(honest, rival, honest).want(forked)
	begin().deliver(rival).want(wants{event.KindMissing: "ghost", event.KindAltered: first[0].ID}).deliver(honest).want(forked)
}

func TestAWrongLink(t *testing.T) {
	h := subscribe()
	first, second := h.QuarterHour(3), h.Seal(false)
	second.Previous = "00"
	second.Rehash()
	broken := wants{event.KindChainBreak: "prevDigestHash at seq 2"}
	newReceiver(t).deliver(first...).deliver(h.Send(second)).want(broken)
	newReceiver(t).deliver(h.Send(second)).deliver(first...).want(broken)
}

func TestAlteredNamesAResavedFile(t *testing.T) {
	all := subscribe().QuarterHour(3)
	resaved := all[0]
	resaved.Body = append([]byte("\uFEFF"), bytes.ReplaceAll(resaved.Body, []byte("\n"), []byte("\r\n"))...)
	hint := wants{event.KindAltered: all[0].ID + ". 1 would match but for a byte-order mark or CRLF"}
	newReceiver(t).deliver(all[1:]...).deliver(resaved).want(hint)
	newReceiver(t).deliver(all[0], resaved).want(hint)
}

func TestFinalDigest(t *testing.T) {
	h := subscribe()
	all := quarters(h, 3, 3)
	final := h.Seal(true)
	closed := func(r *receiver, want bool) {
		t.Helper()
		if r.standing().Closed != want {
			t.Fatalf("got %+v", r.standing())
		}
	}
	closed(newReceiver(t).deliver(all...).loadFinal(final).want(nil).says("proven from digest 1 to 4; closed by an unsigned final digest"), true)
	closed(newReceiver(t).deliver(all[:11]...).loadFinal(final).want(nil).says("digest 3 was still queued"), true)
	closed(newReceiver(t).deliver(all[:11]...).deliver(h.Send(final)).want(wants{event.KindGap: "seq 3."}), false)
	newReceiver(t).deliver(without(all, all[7], all[11])...).loadFinal(final).want(wants{event.KindGap: "seq 2."})
	newReceiver(t).deliver(without(all, all[10])...).loadFinal(final).want(wants{event.KindMissing: all[10].ID})
	closed(newReceiver(t).deliver(all...).loadFinal(final).deliver(h.Send(h.Seal(false))).
		want(wants{event.KindChainBreak: "after its final digest, at seq 5"}), false)

	// A final digest that does not list the absent one does not explain it.
	final.Records = final.Records[:1]
	closed(newReceiver(t).deliver(all...).loadFinal(final).want(wants{event.KindChainBreak: "final-4 is digest 4 but does not match"}), false)
	final.Rehash()
	newReceiver(t).deliver(all[:11]...).loadFinal(final).want(wants{event.KindGap: "seq 3."})
}

func TestAFindingIsBounded(t *testing.T) {
	all := subscribe().QuarterHour(2999)
	r := newReceiver(t).deliver(all[len(all)-1]).want(wants{event.KindMissing: all[9].ID + " and 1996 more."})
	if n := len(r.findings()[event.KindMissing]); n > 5000 {
		t.Errorf("it takes %d bytes", n)
	}
}

// A spy notes the keys that are read.
type spy struct {
	source.State
	read []string
}

func (s *spy) Get(key string) []byte {
	s.read = append(s.read, key)
	return s.State.Get(key)
}

func TestHonestArrivalsReadOnlyWhatTheyNeed(t *testing.T) {
	r := newReceiver(t)
	for _, d := range quarters(subscribe(), 50, 5) {
		a, s := r.arrival(event.ViaHTTP, read(t, d)), &spy{State: r.state}
		Checker{}.Check(s, a)
		needs := Checker{}.Needs(a)
		if extra := slices.DeleteFunc(s.read, func(key string) bool { return slices.Contains(needs, key) }); len(extra) > 0 {
			t.Fatalf("not prefetched: %q", extra)
		}
	}
	if head := r.state[headKey]; len(head) > 500 {
		t.Errorf("the head grows with the history: %s", head)
	}
}

// BenchmarkCheck times one arrival, of which every hundredth is a digest.
func BenchmarkCheck(b *testing.B) {
	for _, history := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint("after ", history), func(b *testing.B) {
			h, r := subscribe(), newReceiver(b)
			r.now = start.AddDate(99, 0, 0)
			for range history / 100 {
				r.load(h.QuarterHour(99)...)
			}
			var next []source.Event
			for b.Loop() {
				if len(next) == 0 {
					b.StopTimer()
					for _, d := range h.QuarterHour(99) {
						next = append(next, read(b, d))
					}
					b.StartTimer()
				}
				r.arrive(event.ViaHTTP, next[0])
				next = next[1:]
			}
			r.want(nil)
		})
	}
}

func TestAStoredCopyMustHoldTheWholeChain(t *testing.T) {
	h := subscribe()
	all := quarters(h, 3, 3)
	verify := func(copied []sent) *receiver {
		r := newReceiver(t)
		r.checker.WholeChain = true
		return r.load(copied...)
	}
	first, second := all[3], all[7]
	verify(all).want(nil).says("proven from digest 1 to 3")
	verify(without(all, first)).want(wants{event.KindGap: "seq 1."}).says("checked from digest 2 to 3, with faults")
	verify(without(all, first, second)).want(wants{event.KindGap: "2 digests have"})
	verify(all[:3]).want(wants{event.KindGap: "seq 1."}).says("no sound digest")

	// What the earliest digest lists is not excused, as it is for a receiver that joined late.
	verify(without(all, first, all[4])).want(wants{event.KindGap: "seq 1.", event.KindMissing: all[4].ID})

	// A digest in a file of another name is not the delivery that the next one lists.
	h.Wait(time.Hour)
	renamed := sent{ID: stranger(h).ID, Body: first.Body}
	verify(append(without(all, first), renamed)).want(wants{event.KindMissing: first.ID})
}
