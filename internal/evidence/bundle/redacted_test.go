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
	_, err := redact.Event(t.Context(), tr.Owner(), tr.Reader, redact.Request{Position: 1, By: "sam", Reason: "a password"})
	must(t, err)
	for _, table := range tables {
		tr.Tamper("insert or replace into " + table + " select * from scratch_" + table)
	}
	for name, request := range map[string]Request{"the event": ask("hunter2"), "its neighbour's delivery": whole("job")} {
		if err := sourceOf(tr).Write(t.Context(), io.Discard, request); !errors.Is(err, ledger.ErrNotIncluded) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
