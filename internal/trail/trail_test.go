package trail_test

import (
	"os"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/datadir"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func refused(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v, want an error with %q", err, phrase)
	}
}

// accept acknowledges the newest break, after which the trail must verify.
func accept(t *testing.T, tr *trailtest.Trail, reason ledger.Reason, sound int64) {
	t.Helper()
	must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: tr.Findings(event.Open)[0].ID, By: "admin"}))
	if r := tr.Verify(); !r.OK() || r.Sound != sound || r.Breaks[len(r.Breaks)-1].Reason != reason {
		t.Fatalf("%+v", r)
	}
}

func TestReplaceKey(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		l := tr.Location
		tr.Send(trailtest.Jobs("web1", 0, 2)...)
		for _, sound := range []int64{6, 9} {
			tr.Stop()
			lost, err := l.Verifier()
			must(t, err)
			_, _, err = l.ReplaceKey(t.Context(), "")
			refused(t, err, "in use")
			must(t, os.Remove(l.KeyPath()))
			_, err = l.OpenWriter(t.Context(), nil)
			refused(t, err, "replace-key")

			old, replacement, err := l.ReplaceKey(t.Context(), "")
			if err != nil || old.String() != lost.String() || replacement.String() == lost.String() {
				t.Fatalf("replaced %s with %s: %v", old, replacement, err)
			}
			tr.Start()
			accept(t, tr, ledger.KeyReplaced, sound)
		}
		tr.Tamper("update audit_event set text = '' where position = 1")
		if r := tr.Verify(); len(r.Damage) != 1 || r.Damage[0].First != 1 {
			t.Errorf("an edit under the first key: %+v", r)
		}
	})
}

func TestABackupFromBeforeTheKeyWasReplaced(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	l := tr.Location
	tr.Send(trailtest.Jobs("web1", 0, 2)...)
	tr.Tamper("vacuum into $1", l.SQLitePath()+".backup")
	tr.Stop()
	must(t, os.Remove(l.KeyPath()))
	first, _, err := l.ReplaceKey(t.Context(), "")
	must(t, err)
	must(t, os.Rename(l.SQLitePath()+".backup", l.SQLitePath()))

	_, _, err = l.ReplaceKey(t.Context(), "")
	refused(t, err, "--old-key")
	_, _, err = l.ReplaceKey(t.Context(), first.String())
	must(t, err)
	tr.Start()
	accept(t, tr, ledger.KeyReplaced, 6)
}

func TestResume(t *testing.T) {
	for _, backend := range trailtest.Backends {
		t.Run(backend.Name, func(t *testing.T) {
			lost := trailtest.Open(t, backend.New(t))
			lost.Send(trailtest.Jobs("web1", 0, 2)...)
			lost.Stop()
			refused(t, lost.Location.Resume(t.Context()), "nothing to resume")

			l := backend.New(t)
			l.PinFile = string(lost.Location.Pin())
			_, err := l.OpenWriter(t.Context(), nil)
			refused(t, err, "its key is not at")
			_, err = datadir.CreateKey(l.KeyPath(), "cairn/other")
			must(t, err)
			refused(t, l.Resume(t.Context()), "cairn/other")

			l.KeyFile = lost.Location.KeyPath()
			_, err = l.OpenWriter(t.Context(), nil)
			refused(t, err, "cairn ledger resume")
			must(t, l.Resume(t.Context()))
			tr := trailtest.Open(t, l)
			accept(t, tr, ledger.DatabaseLost, 3)
			if first := tr.Events("")[0]; first.Position != 3 || first.Type != ledger.BreakType {
				t.Errorf("the first event is %+v", first)
			}
		})
	}
}
