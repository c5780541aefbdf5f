package bundle

import (
	"errors"
	"io"
	"testing"

	"cairn/internal/ledger"
	"cairn/internal/retention/redact"
	"cairn/internal/testkit/trailtest"
)

func TestNoBundleHoldsWhatWasPutBackAfterARedaction(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(job(1), secret)
	tables := []string{"audit_event", "delivery"}
	for _, table := range tables {
		tr.Tamper("create table scratch_" + table + " as select * from " + table)
	}
	_, err := tr.Redact(t.Context(), redact.Request{Position: 1, By: "sam", Reason: "a password"})
	must(t, err)
	for _, table := range tables {
		tr.Tamper("insert or replace into " + table + " select * from scratch_" + table)
	}
	s := sourceOf(tr)
	b := export(t, s, ask("source:agents"))
	b.expect(t, s, "OK: 1 event matches", "leaves out the event at position 1")
	if b.holds("hunter2") {
		t.Error("the bundle holds the event")
	}
	if err := s.Write(t.Context(), io.Discard, whole("job")); !errors.Is(err, ledger.ErrNotIncluded) {
		t.Errorf("its neighbour's delivery: got %v", err)
	}
}
