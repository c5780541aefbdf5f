package retention_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"cairn/internal/retention/backup"
	"cairn/internal/retention/redact"
	"cairn/internal/segment/archive"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

// The backup is from the middle of a month. The rest of that month is then only in the archive.
func TestARestoredTrailKeepsTheArchivedEventsThatItLost(t *testing.T) {
	lost := trailtest.OnSQLite(t)
	s := newShelf(t, lost)
	s.FileEvents, s.FileBytes = 1<<20, 1<<20
	lost.Send(trailtest.Jobs("before", 1, 2)...)
	restored := trail.Location{Data: t.TempDir(), KeyFile: lost.Location.KeyPath()}
	_, err := backup.Copy(t.Context(), backup.Options{From: lost.Location, To: restored, Key: lost.Key()})
	must(t, err)
	month := fill(lost, 2)[0]
	apply(t, lost, s.policy(0), archived(month))
	onlyCopy := s.files(month)[0]
	lost.Stop()

	// With no pin, this trail gives the lost positions to other events.
	s.tr = trailtest.Open(t, restored)
	s.tr.Send(trailtest.Jobs("after", 1, 9)...)
	fill(s.tr, 2)
	apply(t, s.tr, s.policy(0), archived(month))
	apply(t, s.tr, s.policy(0))
	if files := s.files(month); len(files) != 2 || !slices.Contains(files, onlyCopy) {
		t.Fatalf("the archive has %q, and had %s", files, onlyCopy)
	}

	// That file may hold a secret too, so a redaction is not finished while it is there.
	eraser := redact.Eraser{Writer: s.tr.Owner(), Trail: s.tr.Reader, Archive: s.Archive}
	requests := []redact.Request{{Position: 0, By: "pat", Reason: "a password"}}
	_, err = eraser.Erase(t.Context(), requests)
	if !redact.Unfinished(err) || !errors.Is(err, archive.ErrOtherHistory) || len(s.files(month)) != 2 {
		t.Fatalf("got %v, with the files %q", err, s.files(month))
	}
	must(t, os.Remove(onlyCopy))
	_, err = eraser.Erase(t.Context(), requests)
	must(t, err)
	s.whole(s.end())
}
