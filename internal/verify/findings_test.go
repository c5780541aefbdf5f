package verify_test

import (
	"context"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

// tell opens or changes a finding, and returns it as the table has it.
func tell(t *testing.T, tr *trailtest.Trail, sender string, r source.Report) event.Finding {
	r.Kind = event.KindOversize
	must(t, tr.Writer.Report(t.Context(), event.SenderKey{Source: "agents", Sender: sender},
		func(source.State) []source.Report { return []source.Report{r} }))
	all, err := tr.Reader.Findings(t.Context())
	must(t, err)
	return all[0]
}

func TestEditedFindingRows(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 2)
		tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: "<too> big", Data: []string{"<\xff>"}}})
		if r := tr.Verify(); !r.OK() || len(r.Open) != 1 {
			t.Fatalf("an open finding: %+v", r)
		}
		restore := backup(tr, "saved_")
		for _, edit := range []string{
			"state = 'resolved'", "state = 'acknowledged', acknowledged_by = 'admin'", "note = 'x'", "kind = 'conflict'",
			"source = 'x'", "sender = 'x'", "detail = ''", "evidence = '{}'", "position = 0", "id = 77",
		} {
			tr.Tamper("update finding set " + edit)
			expect(t, edit, tr.Verify(), damage{at(event.FaultBadFinding, 3, 3)})
			restore()
		}
		tr.Tamper("delete from finding")
		expect(t, "deleted", tr.Verify(), damage{at(event.FaultBadFinding, 3, 3)})
	})
}

func TestEveryHonestChangeOfAFindingPasses(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: "opened"}})
		acknowledge(t, tr)
		tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: "updated"}})
		tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: "reopened"}, Worse: true})
		acknowledge(t, tr)
		tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: "resolved"}, Over: true})
		if r := tr.Verify(); !r.OK() || r.Sound != 6 {
			t.Errorf("%+v", r)
		}
	})
}

// An adoption takes rows as they stand, so the writer may still go on from an edited one.
func TestAnAdoptedEditThatTheWriterGoesOnToSign(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		adopt := func(f event.Finding) {
			tr.Amend(func(ctx context.Context, tx *store.Tx) error { return tx.PutFindings(ctx, []*event.Finding{&f}) })
		}
		f := tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: "opened"}})
		f.State, f.AcknowledgedBy = event.Acknowledged, "admin"
		adopt(f)
		tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: "updated"}})
		expect(t, "a forged acknowledgement", tr.Verify(), damage{at(event.FaultBadFinding, 1, 1)})

		f = tell(t, tr, "web2", source.Report{Fact: event.Verbatim{Detail: "serious"}})
		f.Detail = "harmless"
		adopt(f)
		acknowledge(t, tr)
		expect(t, "a softened detail", tr.Verify(), damage{at(event.FaultBadFinding, 1, 1), at(event.FaultBadFinding, 3, 3)})

		adopt(event.Finding{ID: 5000, Kind: event.KindOversize, SenderKey: event.SenderKey{Source: "agents", Sender: "web3"}, State: event.Acknowledged})
		tell(t, tr, "web3", source.Report{Fact: event.Verbatim{Detail: "updated"}})
		expect(t, "a planted acknowledgement", tr.Verify(), damage{at(event.FaultBadFinding, 1, 1), at(event.FaultBadFinding, 3, 4)})
	})
}

func TestUnsignedRowsExcuseNoLaterFinding(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 2)
		copyRow(tr, 5)
		tr.Start()
		f := tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: "opened"}})
		tr.Tamper("update finding set state = 'resolved', position = 5 where id = $1", f.ID)
		expect(t, "moved among them", tr.Verify(), damage{at(event.FaultBadFinding, f.ID, f.ID)})
	})
}
