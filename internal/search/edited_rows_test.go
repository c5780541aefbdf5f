package search_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/frames"
	"cairn/internal/testkit/trailtest"
)

// countWithWarnings counts the matches of q through the Reader that earlier searches have used.
func countWithWarnings(t *testing.T, tr *trailtest.Trail, q string) (int64, []event.Warning) {
	t.Helper()
	v, r := tr.View(), request{Query: parse(t, q), Clock: event.Occurred}
	n, err := search.Count(t.Context(), v, r)
	must(t, err)
	return n, v.Warnings(r)
}

func wantCount(t *testing.T, tr *trailtest.Trail, q string, want int64, warnings ...event.Warning) {
	t.Helper()
	if n, got := countWithWarnings(t, tr, q); n != want || !slices.Equal(got, warnings) {
		t.Errorf("%q: counted %d with %+v, want %d with %+v", q, n, got, want, warnings)
	}
}

// editBody replaces text of the same length in the delivery at a position.
func editBody(t *testing.T, tr *trailtest.Trail, position int64, old, replacement string) {
	var body []byte
	must(t, tr.Reader.EachBytes(t.Context(), []event.Event{{Delivery: position}}, func(_ int, _ []byte, d *store.Delivery, damage error) error {
		body = bytes.Replace(d.Body, []byte(old), []byte(replacement), 1)
		return damage
	}))
	packed, index := frames.Pack(body)
	tr.Tamper("update delivery set body = $1, frames = $2 where position = $3", packed, []byte(index), position)
}

func TestAnEditedRowIsInNoAnswer(t *testing.T) {
	edits := []string{"actor = 'mallory'", "text = 'job mallory'", "source = 'mallory'", "span_length = span_length - 1", "occurred_at = received_at"}
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("a", 0, 9)...)
		wantCount(t, tr, "job", 10)
		for i, edit := range edits {
			tr.Tamper("update audit_event set "+edit+" where position = $1", i+1)
			lost := event.EventsUnread{Count: int64(i + 1), First: 1, Last: int64(i + 1)}
			wantCount(t, tr, "job", 10-lost.Count, lost)
			wantCount(t, tr, "actor:mallory OR mallory", 0, lost)
		}
		if !damageSeen(tr.Reader) {
			t.Error("no damage was signalled")
		}
		run, err := search.NextRun(t.Context(), tr.View(), parse(t, ""), 0, 10)
		if err != nil || len(run.Events) != 10-len(edits) || run.Next != 10 {
			t.Errorf("a follower got %d events, and goes on from %d: %v", len(run.Events), run.Next, err)
		}
	})
}

func TestARowThatIsMendedIsFoundAgain(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Jobs("a", 0, store.RowWindow)...)
	tr.Tamper("update audit_event set sender = 'b' where position = 5")
	wantCount(t, tr, "sender:a", store.RowWindow, event.EventsUnread{Count: 1, First: 5, Last: 5})
	tr.Tamper("update audit_event set sender = 'a' where position = 5")
	wantCount(t, tr, "sender:a", store.RowWindow+1)
}

func TestEditedBytesAreInNoAnswer(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Element("a", "1", "ls"), trailtest.Element("a", "2", "zebra"))
		wantCount(t, tr, "raw:zebra", 1)
		editBody(t, tr, 0, "zebra", "horse")

		// The row was sound when it was last compared, so only reading its bytes shows the edit.
		_, err := search.Count(t.Context(), tr.View(), request{Query: parse(t, "raw:horse"), Clock: event.Occurred})
		if !errors.Is(err, ledger.ErrNotIncluded) {
			t.Errorf("the first search ended with %v", err)
		}
		wantCount(t, tr, "raw:horse", 0, event.EventsUnread{Count: 1, First: 1, Last: 1})
	})
}

func TestAnExportFailsOnBytesThatWereEditedSinceTheirCheck(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Element("a", "1", "zebra"))
	wantCount(t, tr, "zebra", 1)
	editBody(t, tr, 0, "zebra", "horse")
	err := search.Each(t.Context(), tr.View(), request{Query: parse(t, "zebra"), Clock: event.Occurred}, func(r search.Record) error {
		t.Errorf("exported %s", r.Bytes)
		return nil
	})
	if !errors.Is(err, ledger.ErrNotIncluded) {
		t.Errorf("the export ended with %v", err)
	}
}

func TestARowThatCannotBeComparedIsServedWithAWarning(t *testing.T) {
	for name, c := range map[string]struct {
		edit string
		want event.EventsUnchecked
	}{
		"its delivery is gone":   {"delete from delivery where position = 256", event.EventsUnchecked{Count: 3, First: 256, Last: 258}},
		"its tile is gone":       {"delete from tile where level = 0 and number = 0", event.EventsUnchecked{Count: 256, Last: 255}},
		"the head is not signed": {"update epoch set checkpoint = replace(checkpoint, '— cairn/', '— other/')", event.EventsUnchecked{Count: 259, Last: 258}},
	} {
		t.Run(name, func(t *testing.T) {
			tr := trailtest.OnSQLite(t)
			tr.Send(trailtest.Jobs("a", 0, 255)...)
			tr.Send(trailtest.Jobs("a", 256, 258)...)
			tr.Tamper(c.edit)
			if n, warnings := countWithWarnings(t, tr, "job"); n != 259 || !slices.Contains(warnings, event.Warning(c.want)) {
				t.Errorf("counted %d with %+v", n, warnings)
			}
		})
	}
}

func TestARedactedRowIsSoundAndItsOriginalIsNot(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Element("a", "1", "ls"), trailtest.Element("a", "2", "zebra"))
	wantCount(t, tr, "zebra", 1)
	tr.Tamper("create table scratch_before as select * from audit_event where position = 1")

	early, r := tr.View(), request{Query: parse(t, "source:agents"), Clock: event.Occurred}
	_, err := tr.Redact(t.Context(), redact.Request{Position: 1, By: "pat", Reason: "a password"})
	must(t, err)
	if n, err := search.Count(t.Context(), early, r); n != 2 || err != nil || len(early.Warnings(r)) > 0 {
		t.Errorf("a search from before the redaction counted %d with %+v: %v", n, early.Warnings(r), err)
	}
	wantCount(t, tr, "source:agents", 2)

	tr.Tamper("delete from audit_event where position = 1")
	tr.Tamper("insert into audit_event select * from scratch_before")
	wantCount(t, tr, "zebra", 0, event.EventsUnread{Count: 1, First: 1, Last: 1})
}

func TestRowsFromBeforeTheKeyWasReplacedAreCompared(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Jobs("a", 0, 2)...)
	tr.ReplaceKey()
	tr.Send(trailtest.Jobs("a", 3, 4)...)
	wantCount(t, tr, "source:agents", 5)
	tr.Tamper("update audit_event set actor = 'mallory' where position = 1")
	wantCount(t, tr, "source:agents", 4, event.EventsUnread{Count: 1, First: 1, Last: 1})
}

// Each window of rows unpacks only its own part of such a body.
func TestABodyOfManyWindowsAndFramesIsComparedAndSearched(t *testing.T) {
	const events = 2*store.RowWindow + 100
	elements := make([]string, events)
	for i := range elements {
		elements[i] = trailtest.Element("a", fmt.Sprint(i), "job", fmt.Sprintf("mark-%d-", i), strings.Repeat("x", 3*frames.Size/events))
	}
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(elements...)
		editBody(t, tr, 0, "mark-3000-", "mark-3001-")
		edited := event.EventsUnread{Count: 1, First: 3000, Last: 3000}
		wantCount(t, tr, "raw:mark", events-1, edited)
		for _, i := range []int{0, store.RowWindow - 1, store.RowWindow, 3001, events - 1} {
			wantCount(t, tr, fmt.Sprintf(`raw:"mark-%d-"`, i), 1, edited)
		}
	})
}
