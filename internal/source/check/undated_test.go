package check_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

func undatedArrival(novelty source.Novelty, at event.Time) source.Arrival {
	e := &source.Event{BadTime: &source.TimeError{Field: "created_at", NoZone: true, Cause: errors.New("hunter2")}}
	return source.Arrival{Via: event.ViaHTTP, At: at, Events: []source.Arrived{{Event: &source.Event{}}, {Event: e, Novelty: novelty, StoredAt: 7}}}
}

func TestUndatedNamesTheFieldAndNotItsValue(t *testing.T) {
	state := check.Memory{}
	if reports := (check.Undated{}).Check(state, undatedArrival(source.Duplicate, 1)); reports != nil {
		t.Errorf("a duplicate gave %v", reports)
	}
	reports := check.Undated{}.Check(state, undatedArrival(source.New, 1))
	if want := "1 event is dated by arrival. In the latest, at position 7, the field created_at has no time zone."; words.Finding(reports[0].Fact) != want {
		t.Errorf("got %s", words.Finding(reports[0].Fact))
	}
	if all, _ := json.Marshal(reports); strings.Contains(string(all)+words.Finding(reports[0].Fact)+string(state["undated"]), "hunter2") {
		t.Errorf("the value is in %s or %s", all, state["undated"])
	}
}

func TestASteadilyUndatedSenderChangesItsFindingSeldom(t *testing.T) {
	state, changes := check.Memory{}, 0
	for range 1000 {
		changes += len(check.Undated{}.Check(state, undatedArrival(source.New, 1)))
	}
	if changes != 103 {
		t.Errorf("got %d changes, want the first 100 and those at 200, 400 and 800", changes)
	}
	reports := check.Undated{}.Check(state, undatedArrival(source.New, event.Time(1).Add(time.Hour)))
	if len(reports) != 1 || !strings.HasPrefix(words.Finding(reports[0].Fact), "1001 events") {
		t.Errorf("an hour later: got %v", reports)
	}
}
