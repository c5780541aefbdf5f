package writer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func TestFindingLifeCycle(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		report := func(reports ...source.Report) func() error {
			for i := range reports {
				reports[i].Kind = event.KindConflict
			}
			return func() error {
				return tr.Writer.Report(t.Context(), host, func(source.State) []source.Report { return reports })
			}
		}
		acknowledge := func(id, seen int64) func() error {
			return func() error {
				return tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: id, By: "admin", Note: "ok\x00", Seen: &seen})
			}
		}
		one, two := source.Report{Fact: event.Verbatim{Detail: "one\xff"}}, source.Report{Fact: event.Verbatim{Detail: "two", Data: []string{"<\x00\xff>"}}}
		var changes []string
		for _, step := range []struct {
			name   string
			do     func() error
			err    error
			change string
			newest string // id, state and who acknowledged
		}{
			{"over before it began", report(source.Report{Over: true}), nil, "", ""},
			{"comes and goes in a commit", report(one, source.Report{Over: true}), nil, "", ""},
			{"open", report(one), nil, "opened", "0 open "},
			{"same again", report(one), nil, "", "0 open "},
			{"more", report(two), nil, "updated", "0 open "},
			{"stale view", acknowledge(0, 0), writer.ErrFindingChanged, "", "0 open "},
			{"no such finding", acknowledge(1, 1), store.ErrNotFound, "", "0 open "},
			{"acknowledge", acknowledge(0, 1), nil, "acknowledged", "0 acknowledged admin"},
			{"acknowledge retried", acknowledge(0, 1), nil, "", "0 acknowledged admin"},
			{"same once acknowledged", report(two), nil, "", "0 acknowledged admin"},
			{"better", report(one), nil, "updated", "0 acknowledged admin"},
			{"worse, then better", report(source.Report{Worse: true}, two), nil, "reopened", "0 open "},
			{"over", report(source.Report{Over: true}), nil, "resolved", "0 resolved "},
			{"a note afterwards", acknowledge(0, 5), nil, "acknowledged", "0 resolved admin"},
			{"back", report(one), nil, "opened", "7 open "},
		} {
			if err := step.do(); !errors.Is(err, step.err) {
				t.Fatalf("%s: got %v, want %v", step.name, err, step.err)
			}
			if step.change != "" {
				changes = append(changes, step.change)
			}
			equal(t, step.name, column(tr, "", func(e event.Event) string { return strings.TrimPrefix(e.Type, event.FindingType) }), changes)
			all, err := tr.Reader.Findings(t.Context())
			must(t, err)
			var newest string
			if len(all) > 0 {
				newest = fmt.Sprintf("%d %s %s", all[0].ID, all[0].State, all[0].AcknowledgedBy)
			}
			equal(t, step.name, newest, step.newest)
			tr.MustVerify()
		}
	})
}
