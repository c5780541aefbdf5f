package codeherder

import (
	"strconv"
	"time"

	"cairn/internal/event"
)

// Sets of deliveries are kept as event.Ranges, so that their size follows the
// number of faults and not of deliveries. That takes two numberings:
//
// A slot numbers a delivery that is held: its minute, then a count of arrivals. A
// stretch of time is thus one range, which a digest judges without a read.
//
// A place numbers a digest's record: the seq, then the index. A digest is thus
// one range too.
const (
	slotBits  = 36
	placeBits = 32

	maxSeq = 1<<(63-placeBits) - 2
	// undated is the minute of a delivery whose time is not known. It is in 2225.
	undated = 1<<(63-slotBits) - 2
)

func minuteOf(t event.Time) int64 {
	return min(max(int64(t)/time.Minute.Microseconds(), 1), undated-1)
}

// startOf returns the first instant of a slot's minute.
func startOf(slot int64) event.Time { return event.Time(slot >> slotBits * time.Minute.Microseconds()) }

// slotsOf returns the slots of the minutes from first up to, but not including, end.
func slotsOf(first, end int64) event.Ranges { return event.Between(first<<slotBits, end<<slotBits-1) }

func placesOf(seq int64) event.Ranges { return event.Between(seq<<placeBits, (seq+1)<<placeBits-1) }

const headKey = "chain"

// deliveryKey holds a delivery, and digestKey a link.
func deliveryKey(id string) string { return "delivery/" + id }
func digestKey(seq int64) string   { return "digest/" + strconv.FormatInt(seq, 10) }

// listKey holds the ids that a digest lists, in case it must be withdrawn.
func listKey(seq int64) string { return "list/" + strconv.FormatInt(seq, 10) }

// slotKey and placeKey hold an id, for as long as a finding could name it.
func slotKey(slot int64) string   { return "slot/" + strconv.FormatInt(slot, 10) }
func placeKey(place int64) string { return "place/" + strconv.FormatInt(place, 10) }

// The head is all that is needed to say what is wrong with a subscription.
type head struct {
	// Subscription is that of the first sound digest.
	Subscription string `json:"subscription,omitempty"`
	// Slots counts those given out, and Rivals the bodies that are not an id's first.
	Slots  int64 `json:"slots"`
	Rivals int64 `json:"rivals,omitempty"`

	// Sets of seqs. Forked ones have two digests, and Spoilt ones an invalid one.
	// Unlinked ones are sound, but do not follow from the sound one before.
	Sound    event.Ranges `json:"sound,omitempty"`
	Forked   event.Ranges `json:"forked,omitempty"`
	Spoilt   event.Ranges `json:"spoilt,omitempty"`
	Unlinked event.Ranges `json:"unlinked,omitempty"`
	// Final is the seq of the imported final digest.
	Final int64 `json:"final,omitempty"`
	Runs  []run `json:"runs,omitempty"`

	// Sets of slots. No sound digest lists a Waiting one. Resaved is the part of
	// Altered that a byte-order mark or CRLF explains. Rejected ones are digests
	// that prove nothing.
	Waiting  event.Ranges `json:"waiting,omitempty"`
	Altered  event.Ranges `json:"altered,omitempty"`
	Resaved  event.Ranges `json:"resaved,omitempty"`
	Rejected event.Ranges `json:"rejected,omitempty"`

	// Sets of places: the records with no body, and those of them that are digests.
	Absent        event.Ranges `json:"absent,omitempty"`
	AbsentDigests event.Ranges `json:"absent_digests,omitempty"`
}

// A link is what is kept of a digest.
type link struct {
	Hash     string `json:"hash"`
	Previous string `json:"previous"`
	reach
}

// A reach says which deliveries a digest answers for.
type reach struct {
	Seq     int64 `json:"seq"`
	Records int64 `json:"records"`
	// No earlier digest can list a delivery of the minute From or later. This one,
	// or an earlier one, must list each delivery before the minute Until.
	From  int64 `json:"from"`
	Until int64 `json:"until"`
}

// A run is the two ends of a stretch of sound digests, each linked to the next.
type run struct {
	First reach `json:"first"`
	Last  reach `json:"last"`
}

// A delivery is what has arrived under one id, and what digests say of it.
type delivery struct {
	Slot     int64     `json:"slot,omitempty"`
	Bodies   []body    `json:"bodies,omitempty"`
	Listings []listing `json:"listings,omitempty"`
	// Flaw is why it is rejected as a digest.
	Flaw string `json:"flaw,omitempty"`
}

type listing struct {
	Place    int64  `json:"place"`
	Sum      string `json:"sha256"`
	IsDigest bool   `json:"is_digest,omitempty"`
}
