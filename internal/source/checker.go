package source

import "cairn/internal/event"

// A Checker follows one sender's continuity. It runs under the ledger lock, sees
// every delivery, duplicates too, and must cost time in proportion to the
// arrival. It reads keyed state and never event rows, so it outlives retention,
// and an offline verifier runs the same code over a map.
type Checker interface {
	// Needs names the keys that Check is likely to read, so that one query can
	// fetch them for a whole commit.
	Needs(Arrival) []string
	// Check updates the state, and reports each finding that it has changed.
	Check(State, Arrival) []Report
}

// State is one sender's checker state. Its changes commit with the events. If a
// read fails, nothing that Check did is kept.
type State interface {
	// Get returns nil for an absent key. The caller must not change the value.
	Get(key string) []byte
	// Set deletes the key if value is empty.
	Set(key string, value []byte)
}

// An Arrival is one sender's part of one delivery. An import ends with one that
// has no events.
type Arrival struct {
	event.SenderKey
	Via event.Via
	// At is the database's clock.
	At     event.Time
	Events []Arrived
}

// A Novelty says how an event relates to those already stored.
type Novelty int

// The novelties. All but Duplicate are stored.
const (
	New Novelty = iota
	Duplicate
	// Differing has the identity of a stored event, and other content.
	Differing
)

// An Arrived is an event that has been through dedupe.
type Arrived struct {
	*Event
	Novelty Novelty
	// StoredAt is the event's position; for a duplicate, that of the stored one.
	StoredAt int64
	// Rival is, for a differing event, the position of the first with its identity.
	Rival int64
}

// A Report says how one kind of finding now stands for one sender. It is complete, and
// replaces any earlier report. The writer turns it into a change of the live finding, or
// into nothing if it says the same again.
type Report struct {
	Kind event.FindingKind
	// Fact is what is wrong. The finding's detail and evidence are both made from it.
	Fact event.Fact
	// Worse marks new evidence, which reopens an acknowledged finding.
	Worse bool
	// Over resolves the finding. With no Fact, the finding keeps its detail and evidence.
	Over bool
}
