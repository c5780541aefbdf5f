package retention_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/segment/archive"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify"
	"cairn/internal/words"
)

// A shelf is an archive in a folder, with a file for each delivery.
type shelf struct {
	*archive.Archive
	t   *testing.T
	tr  *trailtest.Trail
	dir string
}

func newShelf(t *testing.T, tr *trailtest.Trail) shelf {
	dir := t.TempDir()
	return shelf{&archive.Archive{Place: archive.Folder(dir), FileEvents: 1, FileBytes: 1}, t, tr, dir}
}

func eachShelf(t *testing.T, test func(*testing.T, *trailtest.Trail, shelf)) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) { test(t, tr, newShelf(t, tr)) })
}

func (s shelf) policy(dropAfter int) retention.Policy {
	return retention.Policy{Archive: s.Archive, ArchiveAfter: 1, DropAfter: dropAfter}
}

func (s shelf) verify() *verify.Report {
	r, err := verify.Run(s.t.Context(), verify.Options{Trail: s.tr.Reader, Key: s.tr.Key(), Archive: s.Archive})
	must(s.t, err)
	return r
}

// whole wants the trail and its archive to verify, with so many events in the two.
func (s shelf) whole(events int64) {
	s.t.Helper()
	if r := s.verify(); !r.OK() || len(r.Unchecked) > 0 || r.Sound != events {
		s.t.Fatalf("%d events are sound, of %d: %q, %q", r.Sound, events, r.Failures(), r.Unchecked)
	}
}

func (s shelf) end() int64 {
	end, err := s.tr.Reader.End(s.t.Context())
	must(s.t, err)
	return end
}

func (s shelf) restore(m event.Month) error {
	_, err := keeper(s.tr, s.policy(0)).Restore(s.t.Context(), m, time.Hour)
	return err
}

func (s shelf) files(m event.Month) []string {
	paths, err := filepath.Glob(filepath.Join(s.dir, "*", "events", "*"+m.String()+"*"))
	must(s.t, err)
	return paths
}

// has looks through the whole deliveries of a month, which must have no other file.
func (s shelf) has(month event.Month, text string) (found bool) {
	s.t.Helper()
	m := *state(s.t, s.tr).Month(month)
	if len(s.files(month)) != len(m.Files) {
		s.t.Fatalf("the archive has %q, and the trail names %v", s.files(month), m.Files)
	}
	files := s.Open(m.Files)
	must(s.t, files.Walk(s.t.Context(), m.First, m.Last+1, func(e *event.Event) error {
		return files.EachBytes(s.t.Context(), []event.Event{*e}, func(_ int, _ []byte, d *store.Delivery, damage error) error {
			found = found || strings.Contains(e.Text, text) || bytes.Contains(d.Body, []byte(text))
			return damage
		})
	}))
	return found
}

func (s shelf) redact(position int64) error {
	_, err := s.tr.Redact(s.t.Context(), redact.Request{Position: position, By: "pat", Reason: "a password"})
	return err
}

func archived(m event.Month) string { return "archive " + m.String() }

func TestATrailAgesThroughHoldRedactionArchiveAndDrop(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		tr.Send(trailtest.Element("a", "1", "mysql", "-pswordfish"), trailtest.Element("a", "2", "ls"))
		first := fill(tr, 1)[0]
		tr.Send(trailtest.Element("a", "3", "mysql", "-phunter2"))
		tr.Send(trailtest.Element("a", "3", "mysql", "-phunter2"), trailtest.Element("a", "4", "id")) // with a copy that is no event
		late, second := tr.Events("hunter2")[0].Position, fill(tr, 1)[0]

		must(t, s.redact(0))
		s.whole(s.end())
		hold, err := retention.PlaceHold(t.Context(), tr.Writer, custody.Hold{From: first, To: first, Reason: "a lawsuit"})
		must(t, err)
		s.whole(s.end())
		third := fill(tr, 1)[0]
		apply(t, tr, s.policy(4), archived(first), archived(second))
		s.whole(s.end())
		if len(tr.Events("job")) != 3 || s.has(first, "swordfish") || !s.has(second, "hunter2") {
			t.Fatal("the months are not as they should be")
		}

		if err := s.redact(late); err == nil || !strings.Contains(err.Error(), "archive restore") {
			t.Fatalf("got %v", err)
		}
		must(t, s.restore(second))
		s.whole(s.end())
		must(t, s.redact(late))
		apply(t, tr, s.policy(4))
		s.whole(s.end())
		fourth := fill(tr, 1)[0]
		apply(t, tr, s.policy(4), archived(second), archived(third))
		s.whole(s.end())
		if s.has(second, "hunter2") {
			t.Fatal("the archive still has the password")
		}

		later := fill(tr, 2)
		apply(t, tr, s.policy(4), drop(second), archived(fourth), archived(later[0]))
		gone := state(t, tr).Month(second).Events
		s.whole(s.end() - gone)
		must(t, retention.LiftHold(t.Context(), tr.Writer, state(t, tr), hold.ID, "pat", "settled"))
		apply(t, tr, s.policy(4), drop(first))
		s.whole(s.end() - gone - 5)
		if len(s.files(first))+len(s.files(second)) > 0 || s.restore(first) == nil {
			t.Error("something is left of a dropped month")
		}

		// By hand, a month of the archive and one of the database.
		for _, path := range s.files(third) {
			must(t, os.Remove(path))
		}
		tr.Tamper("delete from audit_event where month = $1", int64(later[1]))
		if d := s.verify().Damage; len(d) != 2 || d[0].Fault != event.FaultBadFile || d[0].First != state(t, tr).Month(third).First || d[1].Fault != event.FaultMissing {
			t.Errorf("got %v", d)
		}
	})
}

func TestARestoredMonthIsAsItWas(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		s.FileEvents, s.FileBytes = 1<<20, 100_000
		contradict(tr, "twin", "x")
		tr.Send(trailtest.Jobs("many", 1, 6000)...) // more than one commit takes
		month := fill(tr, 2)[0]
		records := func() []search.Record {
			all, err := search.Records(t.Context(), tr.Reader, tr.Events("")[:6006])
			must(t, err)
			return all
		}
		before := records()
		apply(t, tr, s.policy(0), archived(month))
		tr.Send(trailtest.Jobs("many", 1, 1)...) // stored again, so that its key will be there twice
		k := keeper(tr, s.policy(0))
		k.JSONB = tr.Location.Database != ""
		_, err := k.Restore(t.Context(), month, time.Hour)
		must(t, err)
		acknowledgeAll(t, tr)
		end := s.end()
		tr.Send(trailtest.Jobs("many", 1, 9)...)
		s.whole(end)
		if !reflect.DeepEqual(before, records()) {
			t.Error("the events differ")
		}
		if n := 0; k.JSONB {
			must(t, tr.Store.DB.QueryRow("select count(*) from audit_event where event->>'host' = 'many'").Scan(&n))
			if n != 6000 {
				t.Errorf("%d have jsonb", n)
			}
		}
	})
}

func TestUnsignedRowsGoAndComeBack(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		tr.Send(trailtest.Jobs("a", 1, 2)...)
		tr.Send(trailtest.Jobs("a", 3, 4)...)
		tr.Tamper("create table forged as select * from audit_event where position < 2; update forged set position = position + 5; " +
			"update forged set delivery = 99 where position = 6; insert into audit_event select * from forged")
		must(t, tr.Writer.Ping(t.Context()))
		acknowledgeAll(t, tr)
		month := fill(tr, 2)[0]
		apply(t, tr, s.policy(0), archived(month))
		s.whole(s.end() - 3)
		must(t, s.restore(month))
		s.whole(s.end() - 3)
	})
}

func TestABadFileIsDamageAndAnAbsentArchiveIsNot(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		months := fill(tr, 3)
		apply(t, tr, s.policy(0), archived(months[0]), archived(months[1]))
		path := s.files(months[0])[0]
		sound, err := os.ReadFile(path)
		other, otherErr := os.ReadFile(s.files(months[1])[0])
		must(t, errors.Join(err, otherErr))
		changed := slices.Clone(sound)
		changed[40] ^= 1
		for what, content := range map[string][]byte{"changed": changed, "swapped": other, "cut": sound[:99], "longer": append(slices.Clone(sound), 0), "missing": nil} {
			must(t, os.WriteFile(path, content, 0o600))
			if content == nil {
				must(t, os.Remove(path))
			}
			if r := s.verify(); r.OK() || !slices.Equal(r.Damage, []event.Damage{{Fault: event.FaultBadFile, Last: 2}}) || !errors.Is(s.restore(months[0]), custody.ErrBadFile) {
				t.Errorf("%s: got %q", what, r.Failures())
			}
		}
		must(t, os.WriteFile(path, sound, 0o600))
		s.whole(s.end())

		for dir, want := range map[string]string{filepath.Join(s.dir, "absent"): "mount it", t.TempDir(): "not this trail's archive"} {
			s.Place = archive.Folder(dir)
			if r := s.verify(); !r.OK() || len(r.Unchecked) != 2 || !strings.Contains(words.UncheckedMonth(r.Unchecked[0]), want) {
				t.Errorf("got %q, %q", r.Failures(), r.Unchecked)
			}
		}
	})
}

// failing fails a request, before or after it takes effect.
type failing struct {
	archive.Place
	*trailtest.Stopper
}

func (f failing) Put(ctx context.Context, name string, content io.ReadSeeker, size int64) error {
	return f.Around(func() error { return f.Place.Put(ctx, name, content, size) })
}

func (f failing) Remove(ctx context.Context, name string) error {
	return f.Around(func() error { return f.Place.Remove(ctx, name) })
}

func (f failing) Get(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if offset == 0 && f.Step() != nil {
		return nil, trailtest.ErrStopped
	}
	return f.Place.Get(ctx, name, offset, length)
}

func TestArchivingAndRestoringMayStopAtAnyStep(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		stopper := tr.StopCommits()
		s.Place = failing{s.Place, stopper}
		tr.Send(trailtest.Jobs("a", 1, 99)...)
		month := fill(tr, 2)[0]
		leave := func() error {
			tr.Advance(2 * time.Hour)
			_, err := keeper(tr, s.policy(0)).Apply(t.Context())
			return err
		}
		for step, failed := 1, true; failed; step++ {
			failed = false
			for _, action := range []func() error{leave, func() error { return s.restore(month) }} {
				stopper.StopAt(step)
				failed = action() != nil || failed
				stopper.Disarm()
				s.whole(s.end())
				must(t, action())
				s.whole(s.end())
				if state(t, tr).Month(month).Absent() && (len(tr.Events("job")) != 3 || s.has(month, fmt.Sprintf(`"id":"%d","host":"a"`, step-1))) {
					t.Fatalf("after step %d, something is left", step)
				}
			}
			// So that the next files differ, and these must go.
			must(t, s.redact(int64(step-1)))
			if !failed && step < 20 {
				t.Fatalf("only %d steps", step)
			}
		}
	})
}

// lossy reports success, and stores something else.
type lossy struct{ archive.Place }

func (l lossy) Put(ctx context.Context, name string, content io.ReadSeeker, size int64) error {
	return l.Place.Put(ctx, name, io.NewSectionReader(content.(io.ReaderAt), 0, size-1), size-1)
}

func TestAMonthStaysUnlessItsFilesReadBack(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		fill(tr, 2)
		s.Place = lossy{s.Place}
		if _, err := keeper(tr, s.policy(0)).Apply(t.Context()); !errors.Is(err, custody.ErrBadFile) || len(tr.Events("job")) != 6 || state(t, tr).RemovedEnd() > 0 {
			t.Errorf("got %v", err)
		}
	})
}
