package event

// This file holds the facts about a CodeHerder subscription. Its digests are numbered by seq
// and chained by hash, and each lists the deliveries that came before it.

// DigestsMissing says that the digests with these seqs have not arrived.
type DigestsMissing struct{ Seqs Ranges }

// Evidence implements Fact.
func (d DigestsMissing) Evidence() any { return d.Seqs.Extent() }

// DigestChainBreak says where the chain of digests fails.
type DigestChainBreak struct {
	// Unlinked seqs do not follow from the digest before, Forked ones have two digests, and
	// AfterFinal ones come after the digest that should have been the last.
	Unlinked, Forked, AfterFinal Ranges
	// Rejected holds the digests that prove nothing, and Flaws says why for each that it lists.
	Rejected DeliveryList
	Flaws    []DigestFlaw
}

// A DigestFlaw says why one digest proves nothing.
type DigestFlaw struct {
	ID string
	// Flaw is a clause such as "names no subscription". The checker's stored state holds it so.
	Flaw string
}

// Evidence implements Fact.
func (d DigestChainBreak) Evidence() any {
	return struct {
		Unlinked   Extent       `json:"unlinked"`
		Forked     Extent       `json:"forked"`
		AfterFinal Extent       `json:"after_final"`
		Rejected   DeliveryList `json:"rejected"`
	}{d.Unlinked.Extent(), d.Forked.Extent(), d.AfterFinal.Extent(), d.Rejected}
}

// A DeliveryList counts the deliveries that have one fault, and lists some or all of their ids.
type DeliveryList struct {
	Count int64    `json:"count"`
	IDs   []string `json:"ids"`
	// NameAll asks for every id in the finding's detail, and not only the first few.
	NameAll bool `json:"-"`
}

// Evidence implements Fact.
func (d DeliveryList) Evidence() any { return d }

// DeliveriesMissing says that a digest lists deliveries which have not arrived.
type DeliveriesMissing struct{ DeliveryList }

// DeliveriesUnlisted says that deliveries are in no digest, although one was due to list them.
type DeliveriesUnlisted struct{ DeliveryList }

// DeliveriesAltered says that deliveries differ from a digest's hash of them, or from each other.
type DeliveriesAltered struct {
	DeliveryList
	// Resaved counts those that differ only by a byte-order mark or CRLF line endings.
	Resaved int64
}

// A DigestChain is how one subscription's chain stands.
type DigestChain struct {
	// From and To are the first and the last seq. They are zero until a valid digest arrives.
	From, To int64
	// Whole says that no check has failed.
	Whole bool
	// JoinedLate says that the chain began before Cairn was listening.
	JoinedLate bool
	// Closed says that the chain ends in an imported final digest.
	Closed bool
	// NeverSent is the seq of the digest that was queued when the workspace was deleted, or zero.
	NeverSent int64
	// Unproven counts the deliveries that no digest will list, and Pending those that wait for one.
	Unproven, Pending int64
}
