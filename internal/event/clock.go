package event

// A Clock is the column that a search's times and order refer to.
type Clock string

// The two clocks.
const (
	Occurred Clock = "occurred_at"
	Received Clock = "received_at"
)

// Of returns e's time on this clock.
func (c Clock) Of(e *Event) Time {
	if c == Received {
		return e.ReceivedAt
	}
	return e.OccurredAt
}

// Times bound both clocks of some events, inclusively.
type Times struct {
	FirstOccurred Time `json:"first_occurred_at"`
	LastOccurred  Time `json:"last_occurred_at"`
	FirstReceived Time `json:"first_received_at"`
	LastReceived  Time `json:"last_received_at"`
}

// NoTimes are the Times of no event. Joining others with them gives those others.
var NoTimes = Times{FirstOccurred: MaxTime, LastOccurred: MinTime, FirstReceived: MaxTime, LastReceived: MinTime}

// AnyTimes bound events of which nothing is known.
var AnyTimes = Times{FirstOccurred: MinTime, LastOccurred: MaxTime, FirstReceived: MinTime, LastReceived: MaxTime}

// Times returns the Times of e alone.
func (e *Event) Times() Times {
	return Times{FirstOccurred: e.OccurredAt, LastOccurred: e.OccurredAt, FirstReceived: e.ReceivedAt, LastReceived: e.ReceivedAt}
}

// Join returns the Times that bound both sets of events.
func (t Times) Join(other Times) Times {
	return Times{
		FirstOccurred: min(t.FirstOccurred, other.FirstOccurred), LastOccurred: max(t.LastOccurred, other.LastOccurred),
		FirstReceived: min(t.FirstReceived, other.FirstReceived), LastReceived: max(t.LastReceived, other.LastReceived),
	}
}

// On returns the bounds on one clock.
func (t Times) On(c Clock) (first, last Time) {
	if c == Received {
		return t.FirstReceived, t.LastReceived
	}
	return t.FirstOccurred, t.LastOccurred
}
