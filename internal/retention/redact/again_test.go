package redact_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention"
	"cairn/internal/retention/backup"
	"cairn/internal/retention/redact"
	"cairn/internal/segment/archive"
	"cairn/internal/source/plainjson"
	"cairn/internal/store/datadir"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
	"cairn/internal/words"
	"cairn/internal/writer"
)

const noID = `{"action":"login","password":"hunter2"}`

func postJSON(t *testing.T, tr *trailtest.Trail, body string) writer.Result {
	kind, err := plainjson.New(config.Source{Name: "app"})
	must(t, err)
	return tr.Submit(tr.Prepare(kind, &event.Delivery{Source: "app", Kind: "json", Via: event.ViaHTTP, Headers: url.Values{}, Body: []byte(body)}))
}

// sendBothAgain wants the secret with an id, and the one without, to be dropped beside a new event each.
func sendBothAgain(t *testing.T, tr *trailtest.Trail, n int) {
	t.Helper()
	want := writer.Result{Stored: 1, Duplicates: 1}
	if got := tr.Send(secret, job(n)); got != want {
		t.Errorf("with an id: got %+v", got)
	}
	if got := postJSON(t, tr, `{"action":"logout"}`+"\n"+noID); got != want {
		t.Errorf("with no id: got %+v", got)
	}
	wantGone(t, tr, "hunter2")
}

func sendAndEraseBoth(t *testing.T, tr *trailtest.Trail) {
	t.Helper()
	tr.Send(secret)
	postJSON(t, tr, noID)
	eraseMatches(t, tr, "raw:hunter2")
}

func keeper(t *testing.T, tr *trailtest.Trail, dropAfter int) retention.Keeper {
	policy := retention.Policy{Archive: &archive.Archive{Place: archive.Folder(t.TempDir()), FileEvents: 1 << 20, FileBytes: 1 << 20}, ArchiveAfter: 1, DropAfter: dropAfter}
	return retention.Keeper{Policy: policy, Writer: tr.Owner(), Trail: tr.Reader, By: "pat"}
}

// age lets months pass, applies the policy, and returns the first of them.
func age(t *testing.T, tr *trailtest.Trail, k retention.Keeper, months int) event.Month {
	t.Helper()
	first := tr.Now().Month()
	for range months {
		tr.NextMonth()
		tr.Send(trailtest.Jobs(tr.Now().Month().String(), 1, 1)...)
	}
	taken, err := k.Apply(t.Context())
	must(t, err)
	if len(taken) == 0 {
		t.Fatal("no month left")
	}
	return first
}

func TestARedactionOutlivesItsMonth(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		k := keeper(t, tr, 4)
		sendAndEraseBoth(t, tr)
		sendBothAgain(t, tr, 1)
		month := age(t, tr, k, 2)
		sendBothAgain(t, tr, 2)
		_, err := k.Restore(t.Context(), month, time.Hour)
		must(t, err)
		sendBothAgain(t, tr, 3)
		age(t, tr, k, 3)
		sendBothAgain(t, tr, 4)
	})
}

func TestARestoredMonthLosesItsCopyOfARedactedEvent(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	k := keeper(t, tr, 0)
	tr.Send(job(1), secret)
	month := age(t, tr, k, 2)
	tr.Send(secret)
	eraseMatches(t, tr, "hunter2")
	_, err := k.Restore(t.Context(), month, time.Hour)
	must(t, err)
	wantGone(t, tr, "hunter2")
}

func TestAnotherEventWithARedactedOnesIDIsAConflict(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	sendAndEraseBoth(t, tr)
	other := trailtest.Element("a", "s", "ls")
	if first, again := tr.Send(other), tr.Send(other); first.Stored != 1 || again.Stored != 0 {
		t.Errorf("got %+v, then %+v", first, again)
	}
	if open := tr.Findings(event.Open); len(open) != 1 || open[0].Kind != event.KindConflict {
		t.Errorf("got %+v", open)
	}
}

// elsewhere opens another instance, which shares only the database and the signing key.
func elsewhere(t *testing.T, tr *trailtest.Trail) *trailtest.Trail {
	l := tr.Location
	l.PinFile = filepath.Join(t.TempDir(), datadir.PinName)
	pin, err := os.ReadFile(string(tr.Location.Pin()))
	must(t, err)
	must(t, os.WriteFile(l.PinFile, pin, 0o600))
	return trailtest.Open(t, l)
}

func TestEveryInstanceKnowsARedactedEventEvenWithANewSigningKey(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(job(1))
	other := elsewhere(t, tr)
	sendAndEraseBoth(t, tr)
	sendBothAgain(t, other, 2)

	tr.Stop()
	other.Stop()
	must(t, os.Remove(tr.Location.KeyPath()))
	_, _, err := other.Location.ReplaceKey(t.Context(), "")
	must(t, err)
	other.Start()
	if got := other.Send(secret); got.Stored != 0 {
		t.Errorf("before anyone had acknowledged the new key: got %+v", got)
	}
	acknowledgeAll(t, other)
	sendBothAgain(t, elsewhere(t, other), 3)
}

func TestALaterTrailsRedactionsReachARestoredBackup(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, later *trailtest.Trail) {
		later.Send(job(1), secret)
		restored := trail.Location{Data: t.TempDir(), KeyFile: later.Location.KeyPath()}
		_, err := backup.Copy(t.Context(), backup.Options{From: later.Location, To: restored, Key: later.Key()})
		must(t, err)
		postJSON(t, later, noID)
		later.Send(trailtest.Element("a", "late", "swordfish"))
		eraseMatches(t, later, "raw:hunter2 OR swordfish")
		pin, err := os.ReadFile(string(later.Location.Pin()))
		must(t, err)
		must(t, os.WriteFile(string(restored.Pin()), pin, 0o600))

		tr := trailtest.Open(t, restored)
		acknowledgeAll(t, tr)
		tr.Send(trailtest.Element("a", "late", "swordfish")) // The sender was quicker than the operator.
		replay := func(key ledger.Verifier) (redact.Replay, error) {
			return eraser(tr).Replay(t.Context(), later.Reader, key, "sam")
		}
		if _, err := replay(trailtest.OnSQLite(t).Key()); err == nil {
			t.Error("another trail's key was taken")
		}
		for range 2 {
			got, err := replay(tr.Key())
			must(t, err)
			if got.Awaited != 2 || len(got.Left) != 0 || got.Results[0].Position != 1 {
				t.Errorf("got %+v", got)
			}
		}
		sendBothAgain(t, tr, 2)
		wantGone(t, tr, "swordfish")

		later.Tamper("update audit_event set actor = 'mallory' where type = 'redaction'")
		if _, err := replay(tr.Key()); err == nil || !strings.Contains(err.Error(), "does not verify") {
			t.Errorf("redactions that were not signed gave %v", err)
		}
	})
}

func TestAReplayWithoutTheKeyDoesNotClaimToKnowAnEvent(t *testing.T) {
	later := trailtest.OnSQLite(t)
	later.Send(job(1))
	restored := trail.Location{Data: t.TempDir()}
	_, err := backup.Copy(t.Context(), backup.Options{From: later.Location, To: restored, Key: later.Key()})
	must(t, err)
	sendAndEraseBoth(t, later)
	_, _, err = restored.ReplaceKey(t.Context(), "")
	must(t, err)
	tr := trailtest.Open(t, restored)
	acknowledgeAll(t, tr)
	got, err := eraser(tr).Replay(t.Context(), later.Reader, later.Key(), "sam")
	must(t, err)
	if got.Awaited != 0 || len(got.Left) != 2 || !strings.Contains(words.UnappliedRedaction(got.Left[0]), datadir.RedactionKeyName) {
		t.Errorf("got %+v", got)
	}

	keys, err := later.Location.Pin().RedactionKeys()
	must(t, err)
	must(t, restored.Pin().AddRedactionKeys(keys))
	got, err = eraser(tr).Replay(t.Context(), later.Reader, later.Key(), "sam")
	must(t, err)
	if got.Awaited != 2 || len(got.Left) != 0 {
		t.Errorf("got %+v", got)
	}
	sendBothAgain(t, tr, 2)
}

func TestRedactingAgainMendsLostMarks(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	sendAndEraseBoth(t, tr)
	tr.Tamper("delete from checker_state where key = 'redacted'")
	tr.Send(job(1))
	postJSON(t, tr, "{}")
	acknowledgeAll(t, tr)
	eraseMatches(t, tr, "source:agents type:redacted")
	sendBothAgain(t, tr, 2)
}
