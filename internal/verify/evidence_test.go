package verify_test

import (
	"encoding/json"
	"reflect"
	"regexp"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify"
)

func TestTheStoredFormOfEvidenceNeverChanges(t *testing.T) {
	const stored = `{"damage":[{"fault":"missing","first_position":3,"last_position":5,` +
		`"seen":"AQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=","text":"missing: signed, but not in the database"}],` +
		`"more":{"positions":2,"seen":"AgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="},` +
		`"problems":["the database holds no checkpoint"]}`
	report := verify.Report{
		Damage:   []event.Damage{{Fault: event.FaultMissing, First: 3, Last: 5, Seen: ledger.Hash{1}}},
		More:     event.UnlistedDamage{Positions: 2, Seen: ledger.Hash{2}},
		Problems: []event.Problem{{Kind: event.ProblemNoCheckpoint}},
	}
	written, err := json.Marshal(report.Evidence())
	must(t, err)
	if string(written) != stored {
		t.Errorf("\n got %s\nwant %s", written, stored)
	}
	var read verify.Evidence
	must(t, json.Unmarshal([]byte(stored), &read))
	if !reflect.DeepEqual(read, report.Evidence()) {
		t.Errorf("it reads back as %+v", read)
	}
}

// The stored sentence of a refused checkpoint quotes the ledger's error, so that is fixed too.
func TestTheSentenceOfAForgedCheckpointNeverChanges(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	send(tr, 0, 2)
	tr.Tamper("update epoch set checkpoint = 'forged'")
	want := regexp.MustCompile(`^the database's checkpoint is not signed by the key \S+\+[0-9a-f]{8}; ` +
		`either the key is the wrong one or the checkpoint was changed$`)
	got := tr.Verify().Evidence().Problems
	if len(got) != 1 || !want.MatchString(got[0]) {
		t.Errorf("got %q", got)
	}
}
