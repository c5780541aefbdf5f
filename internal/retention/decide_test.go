package retention

import (
	"testing"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

func TestAMonthThatEndsOnThe31stIsDueWhenAShorterOneEnds(t *testing.T) {
	p := planner{months: []store.Month{{Month: 202703}}}
	for last, want := range map[string]string{
		"2026-12-31T12:00:00Z": "2027-03-01T00:00:00Z",
		"2027-01-10T12:00:00Z": "2027-03-10T12:00:00Z",
	} {
		got, _ := p.dueDate(custody.Month{Month: 202612, LastReceived: event.ParseTime(last)}, 2)
		if got != event.ParseTime(want) {
			t.Errorf("with its last event at %s it is due at %s, want %s", last, got, want)
		}
	}
}
