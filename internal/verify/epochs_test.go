package verify_test

import (
	"path/filepath"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/datadir"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify"
)

func TestARestore(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 2)
		shorter := head(t, tr)
		send(tr, 3, 5)
		good, restore := head(t, tr), backup(tr, "old_")
		send(tr, 6, 8)
		lost := head(t, tr)
		tr.Start()
		restore()
		expect(t, "a cut tail under its old checkpoint", tr.Verify(), damage{at(event.FaultBehindPin, 6, 8)})

		tr.Start()
		unacknowledged := func(name string, breaks int) {
			if r := tr.Verify(); r.OK() || len(r.Breaks) != breaks || r.Breaks[breaks-1].Acknowledged {
				t.Fatalf("%s: %+v", name, r)
			}
		}
		unacknowledged("a new break", 1)
		expect(t, "a new break", tr.Verify(), nil)
		undo := backup(tr, "open_")
		tr.Tamper("update finding set state = 'acknowledged', acknowledged_by = 'admin'")
		unacknowledged("a forged acknowledgement", 1)
		undo()
		acknowledge(t, tr)
		var out strings.Builder
		must(t, tr.Verify().Print(&out))
		if !strings.Contains(out.String(), "Positions 6 to 8 were signed") || !strings.Contains(out.String(), "\nOK: ") {
			t.Fatal(out.String())
		}

		key, err := tr.Location.Verifier()
		must(t, err)
		forged := good
		forged.Note = strings.Replace(good.Note, "\n6\n", "\n5\n", 1)
		for kept, problems := range map[ledger.Checkpoint][]string{
			shorter: nil, good: nil, head(t, tr): nil, lost: {"does not contain the given checkpoint"}, forged: {"not signed"},
		} {
			r, err := verify.Run(t.Context(), verify.Options{Trail: tr.Reader, Key: key, Kept: &kept})
			must(t, err)
			expect(t, "kept "+kept.Note, r, nil, problems...)
		}

		undo = backup(tr, "acknowledged_")
		tr.Tamper("update audit_event set text = '' where position = 2")
		expect(t, "later damage", tr.Verify(), damage{at(event.FaultChanged, 2, 2)})
		undo()
		copyRow(tr, 7)
		expect(t, "a row in the hole", tr.Verify(), damage{at(event.FaultInserted, 7, 7)})
		undo()
		tr.Tamper("update epoch set checkpoint = $1 where first_position = 0", shorter.Note)
		tr.Tamper("delete from audit_event where position between 3 and 5")
		expect(t, "a shorter old epoch", tr.Verify(), damage{at(event.FaultMissing, 3, 5)}, "epoch table does not hold")
		undo()
		tr.Tamper("insert into epoch values (2, 'forged')")
		expect(t, "an epoch inside another", tr.Verify(), nil, "where no epoch began")
		undo()
		tr.Tamper("delete from audit_event where position <= 9")
		expect(t, "no break event", tr.Verify(), damage{at(event.FaultMissing, 9, 9)}, "cannot be read")
		undo()

		copyRow(tr, 20)
		tr.Start()
		unacknowledged("a later break", 2)
		acknowledge(t, tr)
		tr.MustVerify()
		copyRow(tr, 19)
		expect(t, "one more unsigned row", tr.Verify(), nil, "hold 2 unsigned rows")
	})
}

func TestAWrongKey(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 2)
		key, err := datadir.CreateKey(filepath.Join(t.TempDir(), datadir.KeyName), head(t, tr).Trail())
		must(t, err)
		r, err := verify.Run(t.Context(), verify.Options{Trail: tr.Reader, Key: key.Verifier})
		must(t, err)
		expect(t, "a wrong key", r, nil, "not signed by the key")
	})
}

func TestNoFalseAlarmBesideARunningWriter(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 0)
		done := make(chan error, 1)
		go func() {
			var err error
			// Each batch reuses an id, so that the finding table moves too.
			for n := 1; n <= 40 && err == nil; n++ {
				batch := append(trailtest.Jobs("web1", n*30, n*30+29), trailtest.Element("web1", "0", strings.Repeat("x", n)))
				_, err = tr.Writer.Submit(t.Context(), tr.Batch(batch...))
			}
			done <- err
		}()
		for len(done) == 0 {
			expect(t, "while writing", tr.Verify(), nil)
		}
		must(t, <-done)
		tr.MustVerify()
	})
}
