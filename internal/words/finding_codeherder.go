package words

import (
	"fmt"
	"slices"
	"strings"

	"cairn/internal/event"
)

// maxDeliveriesNamed is the most deliveries that a finding's detail names. Its evidence has more.
const maxDeliveriesNamed = 10

// nameDeliveries joins the ids in a list, and says how many it has left out.
func nameDeliveries(list event.DeliveryList, separator string) string {
	if list.NameAll || list.Count <= maxDeliveriesNamed {
		return strings.Join(list.IDs, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(list.IDs[:maxDeliveriesNamed], separator), list.Count-maxDeliveriesNamed)
}

func digestsMissing(f event.DigestsMissing) string {
	return fmt.Sprintf("%s not arrived: seq %s. Until then, what was listed there is unproven.",
		Plural(f.Seqs.Count(), "digest has", "digests have"), Ranges(f.Seqs))
}

func digestChainBreak(f event.DigestChainBreak) string {
	var sentences []string
	add := func(format string, seqs event.Ranges) {
		if len(seqs) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, Ranges(seqs)))
		}
	}
	add("The prevDigestHash at seq %s is not the hash of the digest before.", f.Unlinked)
	add("There are two different digests at seq %s, so neither proves anything.", f.Forked)
	add("The chain goes on after its final digest, at seq %s.", f.AfterFinal)
	if f.Rejected.Count > 0 {
		sentences = append(sentences, rejectedDigests(f))
	}
	return strings.Join(sentences, " ")
}

func rejectedDigests(f event.DigestChainBreak) string {
	withFlaws := event.DeliveryList{Count: f.Rejected.Count, NameAll: f.Rejected.NameAll}
	for _, digest := range f.Flaws {
		withFlaws.IDs = append(withFlaws.IDs, digest.ID+" "+digest.Flaw)
	}
	slices.Sort(withFlaws.IDs)
	return fmt.Sprintf("%s nothing: %s.", Plural(withFlaws.Count, "digest proves", "digests prove"), nameDeliveries(withFlaws, "; "))
}

func deliveriesMissing(f event.DeliveriesMissing) string {
	return fmt.Sprintf("%s listed in a digest and not here: %s.",
		Plural(f.Count, "delivery is", "deliveries are"), nameDeliveries(f.DeliveryList, ", "))
}

func deliveriesUnlisted(f event.DeliveriesUnlisted) string {
	return fmt.Sprintf("%s in no digest, and should be by now: %s.",
		Plural(f.Count, "delivery is", "deliveries are"), nameDeliveries(f.DeliveryList, ", "))
}

func deliveriesAltered(f event.DeliveriesAltered) string {
	detail := fmt.Sprintf("%s from the hash in a digest, or came with two different bodies: %s.",
		Plural(f.Count, "delivery differs", "deliveries differ"), nameDeliveries(f.DeliveryList, ", "))
	if f.Resaved > 0 {
		detail += fmt.Sprintf(" %d would match but for a byte-order mark or CRLF line endings, which an editor or a copy in text mode adds.", f.Resaved)
	}
	return detail
}

// CodeHerderStanding says in a phrase how far a subscription's proofs reach.
func CodeHerderStanding(c event.DigestChain) string {
	var parts []string
	switch {
	case c.To == 0:
		parts = append(parts, "no sound digest yet")
	case !c.Whole:
		parts = append(parts, fmt.Sprintf("checked from digest %d to %d, with faults", c.From, c.To))
	default:
		parts = append(parts, fmt.Sprintf("proven from digest %d to %d", c.From, c.To))
	}
	if c.JoinedLate {
		parts = append(parts, "joined in mid-chain")
	}
	if c.Closed {
		parts = append(parts, "closed by an unsigned final digest")
	}
	if c.NeverSent != 0 {
		parts = append(parts, fmt.Sprintf("digest %d was still queued at the deletion, as is expected, so the final one's link cannot be checked", c.NeverSent))
	}
	if c.Unproven > 0 {
		parts = append(parts, Plural(c.Unproven, "delivery is", "deliveries are")+" unproven for want of a digest")
	}
	if c.Pending > 0 {
		parts = append(parts, Plural(c.Pending, "delivery waits", "deliveries wait")+" for the next digest")
	}
	return strings.Join(parts, "; ")
}
