package verify_test

import (
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify"
	"cairn/internal/words"
	"cairn/internal/writer"
)

type damage = []event.Damage

func at(fault event.Fault, first, last int64) event.Damage {
	return event.Damage{Fault: fault, First: first, Last: last}
}

// expect wants exactly this damage, and one problem that holds each phrase.
func expect(t *testing.T, name string, r *verify.Report, want damage, problems ...string) {
	t.Helper()
	if !slices.EqualFunc(r.Damage, want, func(a, b event.Damage) bool { return words.Damage(a) == words.Damage(b) }) ||
		!slices.EqualFunc(r.Evidence().Problems, problems, strings.Contains) || r.OK() && len(want)+len(problems) > 0 {
		t.Errorf("%s:\n got %v %q\nwant %v %q", name, r.Damage, r.Evidence().Problems, want, problems)
	}
}

// backup copies the tables, and returns a function that puts them back.
func backup(tr *trailtest.Trail, name string) (restore func()) {
	tables := []string{"audit_event", "delivery", "tile", "segment", "segment_chunk", "epoch", "finding", "checker_state", "sender", "month", "trail", "row_index"}
	for _, table := range tables {
		tr.Tamper("create table " + name + table + " as select * from " + table)
	}
	return func() {
		for _, table := range tables {
			tr.Tamper("delete from " + table + "; insert into " + table + " select * from " + name + table)
		}
	}
}

// copyRow inserts a copy of the event at position 1.
func copyRow(tr *trailtest.Trail, position int64) {
	tr.Tamper("create table forged as select * from audit_event where position = 1")
	tr.Tamper("update forged set position = $1", position)
	tr.Tamper("insert into audit_event select * from forged; drop table forged")
}

func head(t *testing.T, tr *trailtest.Trail) ledger.Checkpoint {
	h, err := tr.Reader.Head(t.Context())
	must(t, err)
	c, err := ledger.ParseCheckpoint(h.Note)
	must(t, err)
	return c
}

func acknowledge(t *testing.T, tr *trailtest.Trail) {
	must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: tr.Findings(event.Open)[0].ID, By: "admin", Note: "known"}))
}

func send(tr *trailtest.Trail, first, last int) { tr.Send(trailtest.Jobs("web1", first, last)...) }

func onPostgres(tr *trailtest.Trail) bool { return tr.Location.Database != "" }
