package codeherder

import (
	"fmt"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

// maxNamed is the most deliveries in a finding's sentence. Its evidence has more.
const maxNamed = 10

// deliveries is the evidence of a finding about deliveries.
type deliveries struct {
	Count int64    `json:"count"`
	IDs   []string `json:"ids"`
}

func (sub *subscription) faults() []check.Fault {
	gaps, missing, unlisted := sub.gaps(), sub.missing(), sub.unlisted()
	return []check.Fault{
		{Kind: event.KindGap, Where: gaps, Describe: func() (string, any) {
			return fmt.Sprintf("%s not arrived: seq %s. Until then, what was listed there is unproven.",
				words.Plural(gaps.Count(), "digest has", "digests have"), words.Ranges(gaps)), gaps.Extent()
		}},
		// Slots lie above all seqs, so one set can hold both.
		{Kind: event.KindChainBreak, Where: either(sub.Forked, sub.Unlinked, sub.afterFinal(), sub.Rejected), Times: sub.Forked.Count(),
			Describe: sub.describeBreaks},
		{Kind: event.KindMissing, Where: missing, Describe: func() (string, any) {
			found := sub.name(missing, placeKey)
			return fmt.Sprintf("%s listed in a digest and not here: %s.",
				words.Plural(found.Count, "delivery is", "deliveries are"), sub.list(found, ", ")), found
		}},
		{Kind: event.KindAltered, Where: sub.Altered, Times: sub.Rivals + sub.Resaved.Count(), Describe: sub.describeAltered},
		{Kind: event.KindUnlisted, Where: unlisted, Describe: func() (string, any) {
			found := sub.name(unlisted, slotKey)
			return fmt.Sprintf("%s in no digest, and should be by now: %s.",
				words.Plural(found.Count, "delivery is", "deliveries are"), sub.list(found, ", ")), found
		}},
	}
}

func (sub *subscription) describeAltered() (string, any) {
	found := sub.name(sub.Altered, slotKey)
	detail := fmt.Sprintf("%s from the hash in a digest, or came with two different bodies: %s.",
		words.Plural(found.Count, "delivery differs", "deliveries differ"), sub.list(found, ", "))
	if n := sub.Resaved.Count(); n > 0 {
		detail += fmt.Sprintf(" %d would match but for a byte-order mark or CRLF line endings, which an editor or a copy in text mode adds.", n)
	}
	return detail, found
}

func (sub *subscription) describeBreaks() (string, any) {
	var sentences []string
	say := func(format string, seqs event.Ranges) {
		if len(seqs) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, words.Ranges(seqs)))
		}
	}
	say("The prevDigestHash at seq %s is not the hash of the digest before.", sub.Unlinked)
	say("There are two different digests at seq %s, so neither proves anything.", sub.Forked)
	say("The chain goes on after its final digest, at seq %s.", sub.afterFinal())
	rejected := sub.describe(sub.Rejected, slotKey, func(id string) string {
		return check.Brief(id) + " " + check.Load[delivery](sub.state, deliveryKey(id)).Flaw
	})
	if rejected.Count > 0 {
		sentences = append(sentences, fmt.Sprintf("%s nothing: %s.",
			words.Plural(rejected.Count, "digest proves", "digests prove"), sub.list(rejected, "; ")))
	}
	return strings.Join(sentences, " "), struct {
		Unlinked   event.Extent `json:"unlinked"`
		Forked     event.Extent `json:"forked"`
		AfterFinal event.Extent `json:"after_final"`
		Rejected   deliveries   `json:"rejected"`
	}{sub.Unlinked.Extent(), sub.Forked.Extent(), sub.afterFinal().Extent(), sub.name(sub.Rejected, slotKey)}
}

// name looks up the ids of the first slots or places in a set.
func (sub *subscription) name(set event.Ranges, key func(int64) string) deliveries {
	return sub.describe(set, key, check.Brief)
}

func (sub *subscription) describe(set event.Ranges, key func(int64) string, word func(id string) string) deliveries {
	found := deliveries{set.Count(), []string{}}
	for n := range set.Members {
		if len(found.IDs) == event.MaxListed && !sub.nameAll {
			break
		}
		found.IDs = append(found.IDs, word(string(sub.state.Get(key(n)))))
	}
	slices.Sort(found.IDs)
	return found
}

func (sub *subscription) list(found deliveries, separator string) string {
	if sub.nameAll || found.Count <= maxNamed {
		return strings.Join(found.IDs, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(found.IDs[:maxNamed], separator), found.Count-maxNamed)
}

func (sub *subscription) standing(faults []check.Fault) check.Standing {
	h := &sub.head
	pending := h.pending()
	s := check.Standing{Pending: pending.Count(), Closed: h.closed()}
	s.From, s.To = h.held().Bounds()
	s.Whole = !slices.ContainsFunc(faults, func(f check.Fault) bool { return len(f.Where) > 0 })
	var parts []string
	switch {
	case s.To == 0:
		parts = append(parts, "no sound digest yet")
	case !s.Whole:
		parts = append(parts, fmt.Sprintf("checked from digest %d to %d, with faults", s.From, s.To))
	default:
		parts = append(parts, fmt.Sprintf("proven from digest %d to %d", s.From, s.To))
	}
	if s.From > 1 && !sub.wholeChain {
		parts = append(parts, "joined in mid-chain")
	}
	if s.Closed {
		parts = append(parts, "closed by an unsigned final digest")
	}
	if seq := h.neverSent(); seq != 0 {
		parts = append(parts, fmt.Sprintf("digest %d was still queued at the deletion, as is expected, so the final one's link cannot be checked", seq))
	}
	if s.Unproven = h.Waiting.Minus(pending).Minus(h.unlisted()).Count(); s.Unproven > 0 {
		parts = append(parts, words.Plural(s.Unproven, "delivery is", "deliveries are")+" unproven for want of a digest")
	}
	if s.Pending > 0 {
		s.PendingSince = startOf(pending[0][0]).Add(-furthestAhead)
		parts = append(parts, words.Plural(s.Pending, "delivery waits", "deliveries wait")+" for the next digest")
	}
	s.Summary = strings.Join(parts, "; ")
	return s
}
