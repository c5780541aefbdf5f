package codeherder

import "cairn/internal/event"

// held returns the seqs for which a valid digest has arrived.
func (h *head) held() event.Ranges { return union(h.Sound, h.Forked) }

// closed reports whether the chain ends in an imported final digest.
func (h *head) closed() bool {
	_, last := h.held().Bounds()
	return h.Final == last && h.Sound.Has(last)
}

// neverSent returns the seq of the digest that was still queued when the workspace
// was deleted, or zero. It is the one before the final digest, which lists it.
func (h *head) neverSent() int64 {
	if h.closed() && h.held().Holes().Has(h.Final-1) && len(intersection(h.AbsentDigests, placesOf(h.Final))) > 0 {
		return h.Final - 1
	}
	return 0
}

// gaps returns the seqs of dropped digests. One that came spoilt is a break instead.
func (sub *subscription) gaps() event.Ranges {
	gaps := union(sub.held().Holes(), sub.missingAtStart()).Minus(sub.Spoilt)
	gaps.Set(sub.neverSent(), false)
	return gaps
}

// missingAtStart returns the seqs before the first digest held, if the whole chain is
// required. With no digest at all, it is digest 1 that is lacked.
func (sub *subscription) missingAtStart() event.Ranges {
	if !sub.wholeChain {
		return nil
	}
	first, _ := sub.held().Bounds()
	if first == 0 {
		return event.Between(1, 1)
	}
	return event.Between(1, first-1)
}

// afterFinal returns the seqs of digests that go on from the final one.
func (h *head) afterFinal() event.Ranges {
	if h.Final == 0 {
		return nil
	}
	return h.held().Minus(event.Between(1, h.Final))
}

// missing returns the places of the deliveries that Cairn should have, and has not.
// An absent digest is left out where a gap already tells of it.
func (sub *subscription) missing() event.Ranges {
	if !sub.wholeChain {
		return sub.Absent.Minus(sub.AbsentDigests).Minus(sub.beforeJoining())
	}
	if len(sub.missingAtStart()) > 0 || len(sub.held().Holes()) > 0 {
		return sub.Absent.Minus(sub.AbsentDigests)
	}
	return sub.Absent
}

// beforeJoining returns the places of records that may have been sent before Cairn
// was listening: those of the anchor, which is the first digest held of a chain
// that began earlier. If none of those came, Cairn joined in the five minutes that
// the anchor left to the next digest, so that one's records up to the first that
// did come count too.
func (h *head) beforeJoining() event.Ranges {
	anchor, _ := h.held().Bounds()
	if anchor <= 1 {
		return nil
	}
	before := placesOf(anchor)
	if !h.Sound.Has(anchor) || intersection(h.Absent, before).Count() < h.Runs[0].First.Records {
		return before
	}
	if next := intersection(h.Absent, placesOf(anchor+1)); next.Has((anchor + 1) << placeBits) {
		before.Add(next[0][0], next[0][1])
	}
	return before
}

// unlisted returns the slots of deliveries that a run should have listed. Around a
// gap or a break nothing is known, because the lost digest may have listed them.
func (h *head) unlisted() event.Ranges {
	var judged []event.Ranges
	for _, r := range h.Runs {
		from, until := r.First.From, r.Last.Until
		if r.First.Seq == 1 {
			from = 0
		}
		if r.Last.Seq == h.Final {
			until = undated
			if r.First.Seq == 1 {
				until++ // the whole chain answers even for a delivery with no date
			}
		}
		judged = append(judged, slotsOf(from, until))
	}
	return intersection(h.Waiting, union(judged...))
}

// pending returns the slots of deliveries whose digest is yet to come.
func (h *head) pending() event.Ranges {
	if h.closed() {
		return nil
	}
	if len(h.Runs) == 0 {
		return h.Waiting
	}
	return h.Waiting.Minus(slotsOf(0, h.Runs[len(h.Runs)-1].Last.Until))
}
