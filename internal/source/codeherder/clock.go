package codeherder

import (
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
)

const (
	// tooYoung is the age below which a delivery is left for the next digest.
	tooYoung = 5 * time.Minute
	// A digest's id is minted a moment after its records are chosen, perhaps on
	// another machine. An arrival may be much later, after retries.
	mintingDoubt = time.Minute
	arrivalDoubt = time.Hour
	// An id from further ahead than this is not believed, or a forged delivery
	// could put off its digest for ever.
	furthestAhead = 24 * time.Hour
)

// A dating is when CodeHerder queued a delivery, give or take doubt. It is zero if
// that is not known.
type dating struct {
	at    event.Time
	doubt time.Duration
}

// date takes the time in a UUIDv7, or else that of the arrival. When an import
// ran says nothing about its deliveries.
func date(id string, a source.Arrival) dating {
	switch at := minted(id); {
	case at != 0 && at <= a.At.Add(furthestAhead):
		return dating{at, mintingDoubt}
	case at != 0, a.Via != event.ViaImport:
		return dating{a.At, arrivalDoubt}
	}
	return dating{}
}

func (d dating) minute() int64 {
	if d.at == 0 {
		return undated
	}
	return minuteOf(d.at)
}

// window returns a reach's From and Until for a digest of this date, both rounded
// towards judging less.
func (d dating) window() (from, until int64) {
	if d.at == 0 {
		return undated, 0
	}
	cutOff := d.at.Add(-tooYoung)
	return minuteOf(cutOff.Add(d.doubt)) + 1, minuteOf(cutOff.Add(-d.doubt))
}
