package event

import "time"

// This file holds the facts that apply to a sender of any kind.

// A Conflict is an event that has the identity of a stored one, and other content. It is
// counted in a Tally.
type Conflict struct {
	ID       string `json:"id,omitempty"`
	Position int64  `json:"position"`
	// First is the position of the first event with that identity.
	First int64 `json:"first_position"`
}

// An UnreadableRecord is a delivery or a record that could not be read. It is counted in a
// Tally. The cause is left out because it may repeat the bytes; package quote looks it up.
type UnreadableRecord struct {
	Position int64 `json:"position"`
}

// An UndatedEvent has a time that could not be read. It is counted in a Tally. The field's
// value is left out because it is the event's content.
type UndatedEvent struct {
	Position int64  `json:"position"`
	Field    string `json:"field"`
	NoZone   bool   `json:"no_zone"`
}

// An OversizeBody is an authentic body that was refused for its size. It is counted in a Tally.
type OversizeBody struct {
	Limit string `json:"limit"`
	// Sent is its length on the wire, or -1 if that was not declared.
	Sent int64 `json:"sent_bytes"`
	// Digest is the SHA-256 of as much as was read, if any was.
	Digest string `json:"sha256,omitempty"`
	Token  string `json:"token"`
	Peer   string `json:"peer"`
}

// ClockAhead says that a sender's events are dated later than they arrive.
type ClockAhead struct {
	Since Time `json:"since"`
	// These three describe the event that was furthest ahead when it was reported. A heartbeat
	// has no position.
	OccurredAt Time   `json:"occurred_at"`
	ReceivedAt Time   `json:"received_at"`
	Position   *int64 `json:"position"`
	// Until is when the sender's times became plausible again, or zero if they have not.
	Until Time `json:"until"`
}

// Evidence implements Fact.
func (c ClockAhead) Evidence() any { return c }

// ClockCorrected says that a clock which was ahead has stayed right for a while.
type ClockCorrected struct{ ClockAhead }

// Silence says that nothing has arrived from a sender for too long.
type Silence struct {
	Since     Time
	Threshold time.Duration
}

// Evidence implements Fact.
func (s Silence) Evidence() any {
	return struct {
		Since       Time    `json:"since"`
		SilentAfter float64 `json:"silent_after_seconds,omitempty"`
	}{s.Since, s.Threshold.Seconds()}
}

// SilenceEnded says how long a Silence lasted, and what ended it.
type SilenceEnded struct {
	Since   Time          `json:"since"`
	Until   Time          `json:"until,omitempty"`
	EndedBy SilenceEnding `json:"ended_by,omitempty"`
}

// Evidence implements Fact.
func (s SilenceEnded) Evidence() any { return s }

// A SilenceEnding is why a silent finding was resolved.
type SilenceEnding string

// The ways in which a silence ends.
const (
	EndedByDelivery      SilenceEnding = "delivery"
	EndedByRetirement    SilenceEnding = "retirement"
	EndedByClosing       SilenceEnding = "closing"
	EndedByConfiguration SilenceEnding = "configuration"
)
