package check_test

import (
	"fmt"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

func TestReportChanges(t *testing.T) {
	state, now := check.Memory{}, event.Time(1e15)
	live, imported := source.Arrival{Via: event.ViaHTTP}, source.Arrival{Via: event.ViaImport, Events: make([]source.Arrived, 1)}
	for i, step := range []struct {
		after   time.Duration
		arrival source.Arrival
		where   event.Ranges
		want    string
	}{
		{0, live, nil, ""},
		{0, live, event.Between(3, 9), "3 to 9 worse"},
		{0, live, event.Between(3, 9), ""},
		{0, live, event.Between(4, 9), "4 to 9"},
		{0, imported, event.Between(1, 20), ""},
		{0, live, event.Between(1, 20), ""},
		{0, source.Arrival{Via: event.ViaImport}, nil, "over"},
		// An import that dies holds nothing back for long, whichever way the clock moves.
		{0, imported, event.Between(1, 1), ""},
		{2 * time.Minute, live, event.Between(1, 1), "1 worse"},
		{0, imported, event.Between(2, 2), ""},
		{-time.Hour, live, event.Between(2, 2), "2 worse"},
	} {
		now = now.Add(step.after)
		step.arrival.At = now
		got := ""
		for _, r := range check.ReportChanges(state, step.arrival, check.Fault{Kind: event.KindGap, Where: step.where, Fact: func() event.Fact { return event.Verbatim{Detail: words.Ranges(step.where)} }}) {
			got += fmt.Sprint(words.Finding(r.Fact), map[bool]string{true: " worse"}[r.Worse], map[bool]string{true: "over"}[r.Over])
		}
		if got != step.want {
			t.Errorf("step %d: got %q, want %q", i, got, step.want)
		}
	}
}
