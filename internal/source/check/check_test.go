package check

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/words"
)

func wantDetail(t *testing.T, reports []source.Report, want string) {
	t.Helper()
	if want == "" && len(reports) == 0 {
		return
	}
	if want == "" || len(reports) != 1 || !reports[0].Worse || !strings.Contains(words.Finding(reports[0].Fact), want) {
		t.Errorf("got %+v, want %q", reports, want)
	}
}

func TestOnlyNewEvidenceIsReported(t *testing.T) {
	state := Memory{}
	named, whole := source.Event{Event: event.Event{ID: "7"}}, UnreadableEvent([]byte("?"), "", errors.New("not JSON"))
	for _, c := range []struct {
		checker source.Checker
		event   *source.Event
		novelty source.Novelty
		want    string
	}{
		{Conflicts{}, &named, source.New, ""},
		{Conflicts{}, &named, source.Duplicate, ""},
		{Conflicts{}, &named, source.Differing, `1 event reuses the id of an earlier one with other content. The latest is id "7", at positions 2 and 9.`},
		{Conflicts{}, &named, source.Differing, "2 events reuse"},
		{Unreadable{}, &whole, source.New, "1 delivery or record could not be read. The latest is kept whole at position 9."},
		{Unreadable{}, &whole, source.Duplicate, ""},
	} {
		arrival := source.Arrival{Events: []source.Arrived{{Event: c.event, Novelty: c.novelty, StoredAt: 9, Rival: 2}}}
		wantDetail(t, c.checker.Check(state, arrival), c.want)
	}
}

func TestOversizeCountsBodiesNotRetries(t *testing.T) {
	state := Memory{}
	for _, c := range []struct{ digest, want string }{{"a", "1 body was"}, {"a", ""}, {"b", "2 bodies were"}, {"a", ""}} {
		wantDetail(t, Oversize(state, event.OversizeBody{Sent: -1, Digest: c.digest}), c.want)
	}
}

func TestTallyIsBounded(t *testing.T) {
	var tally event.Tally[int]
	var all []int
	for n := range 50 {
		tally.Add(n)
		all = append(all, n)
	}
	if tally.Count != 50 || !slices.Equal(tally.Latest, all[50-event.MaxLatest:]) {
		t.Errorf("got %+v", tally)
	}
}

func TestForeignStateReadsAsAbsent(t *testing.T) {
	if got := Load[event.Tally[int]](Memory{"k": []byte(`{"count":3,"latest":"x"}`)}, "k"); got.Count != 0 {
		t.Errorf("got %+v", got)
	}
}
