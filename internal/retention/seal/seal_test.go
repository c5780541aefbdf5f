package seal_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention/seal"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func isDue(t *testing.T, s *seal.Sealer, now event.Time) bool {
	t.Helper()
	waiting, err := s.Waiting(t.Context())
	must(t, err)
	due, err := s.Due(t.Context(), waiting, now)
	must(t, err)
	return due
}

// heavy says that each delivery has these sizes.
type heavy struct {
	seal.Trail
	size, packed int64
}

func (h heavy) DeliverySizes(ctx context.Context, first, last int64) ([]store.DeliverySize, error) {
	sizes, err := h.Trail.DeliverySizes(ctx, first, last)
	for i := range sizes {
		sizes[i].Size, sizes[i].Packed = h.size, h.packed
	}
	return sizes, err
}

func TestWhenSealingIsDue(t *testing.T) {
	const day = 24 * time.Hour
	tr := trailtest.OnSQLite(t)
	equal(t, "an empty trail", isDue(t, tr.Sealer(1), tr.Now().Add(day)), false)
	deliver(tr, "a", 3, 2)
	arrived := tr.Events("")[0].ReceivedAt
	equal(t, "one event too few", isDue(t, tr.Sealer(7), arrived), false)
	equal(t, "enough events", isDue(t, tr.Sealer(6), arrived), true)
	equal(t, "nearly a day old", isDue(t, tr.Sealer(0), arrived.Add(day-time.Second)), false)
	equal(t, "a day old", isDue(t, tr.Sealer(0), arrived.Add(day)), true)

	tr.Seal()
	equal(t, "the record alone", isDue(t, tr.Sealer(0), tr.Now().Add(9*day)), false)
	deliver(tr, "b", 1, 1)
	equal(t, "the record and an event", isDue(t, tr.Sealer(0), tr.Now().Add(9*day)), true)

	tr.Tamper("create table forged as select * from audit_event where position = 7; update forged set position = 20; insert into audit_event select * from forged")
	deliver(tr, "c", 1, 1)
	equal(t, "new events on both sides of a break", isDue(t, tr.Sealer(0), arrived), false)
}

func TestLargeDeliveriesFillASegmentSooner(t *testing.T) {
	for name, c := range map[string]struct {
		heavy
		fitting int
	}{
		"size":          {heavy{size: segment.MostBytes / 32}, 32},
		"packed":        {heavy{packed: segment.MostPacked / 2}, 2},
		"one huge body": {heavy{size: 16 << 20}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			tr := trailtest.OnSQLite(t)
			c.Trail = tr.Reader
			sealer := func() *seal.Sealer { return &seal.Sealer{Writer: tr.Owner(), Trail: c.heavy} }
			deliver(tr, "a", c.fitting-1, 2)
			equal(t, "due when nearly full", isDue(t, sealer(), tr.Now()), false)
			deliver(tr, "b", 1, 2)
			equal(t, "due when full", isDue(t, sealer(), tr.Now()), true)
			deliver(tr, "c", 1, 2)
			_, err := sealAll(t, sealer())
			must(t, err)
			end := int64(2 * c.fitting)
			equal(t, "segments", spans(tr), []event.Range{{0, end - 1}, {end, end + 1}})
		})
	}
}

func TestASegmentHoldsWholeDeliveriesOfOneMonth(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		deliver(tr, "a", 3, 3)
		month := tr.NextMonth()
		deliver(tr, "b", 1, 10)
		before := tr.Events("")
		outcome, err := sealAll(t, tr.Sealer(4))
		must(t, err)
		equal(t, "outcome", outcome, seal.Outcome{Events: 19, Segments: 3})
		equal(t, "segments", spans(tr), []event.Range{{0, 5}, {6, 8}, {9, 18}})
		equal(t, "months", []event.Month{tr.Segments()[1].Month, tr.Segments()[2].Month}, []event.Month{month, month.Next()})
		equal(t, "events", tr.Events("source:agents"), before)
		equal(t, "rows", sendersRows(tr), 0)
		equal(t, "deliveries, which are those of the records", tr.Number("select count(*) from delivery"), 3)
		tr.MustVerify()
	})
}

func TestDamagedRowsStayUnsealedAndSealingGoesOn(t *testing.T) {
	for name, statement := range map[string]string{
		"an edited event":    "update audit_event set actor = 'nobody' where position = 4",
		"a missing event":    "delete from audit_event where position = 4",
		"a missing start":    "delete from audit_event where position = 3",
		"a missing delivery": "delete from delivery where position = 3",
		"an edited delivery": "update delivery set headers = 'a=b' where position = 3",
		"a broken body":      "update delivery set body = nonce where position = 3",
		"an edited arrival":  "update delivery set received_at = (select received_at from delivery where position = 0) where position = 3",
		"a false start":      "update audit_event set delivery = 4 where position = 4",
		"a false source":     "update audit_event set source = 'other' where position = 5",
	} {
		t.Run(name, func(t *testing.T) {
			trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
				deliver(tr, "a", 4, 3)
				tr.Tamper(statement)
				before := tr.Verify().Damage
				sealer := tr.Sealer(0)
				_, err := sealAll(t, sealer)
				must(t, err)
				segments := spans(tr)
				equal(t, "the last segment", segments[len(segments)-1], event.Range{6, 11})
				equal(t, "the delivery is set aside", sealer.Damaged.Within(3, 11), event.Between(3, 5))
				equal(t, "damage", tr.Verify().Damage, before)
				equal(t, "some damage", len(before) > 0, true)
			})
		})
	}
}

func TestSealingGoesOnAcrossBreaks(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		deliver(tr, "a", 1, 3)
		tr.Seal()
		deliver(tr, "b", 1, 3)
		// This break leaves a gap with an unsigned row in it, and the next leaves none.
		tr.Tamper("create table forged as select * from audit_event where position = 4; update forged set position = 9; insert into audit_event select * from forged")
		deliver(tr, "c", 1, 3)
		tr.Tamper("update epoch set checkpoint = 'x' where first_position > 0")
		deliver(tr, "d", 1, 3)
		for _, f := range tr.Findings(event.Open) {
			must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: f.ID, By: "pat", Note: "known"}))
		}
		before := tr.Events("job")
		tr.MustVerify()
		tr.Seal()
		tr.MustVerify()
		equal(t, "events", tr.Events("job"), before)
		equal(t, "rows, of which the unsigned one stays", sendersRows(tr), 1)
	})
}

func TestTwoInstancesSealEachEventOnce(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		other := tr.Join()
		deliver(tr, "a", 12, 5)
		err := tr.Store.WithSealingLock(t.Context(), func() error {
			_, err := other.Sealer(0).SealNext(t.Context(), ledger.MaxPosition)
			return err
		})
		equal(t, "the second must wait", errors.Is(err, store.ErrBusy), true)

		var running sync.WaitGroup
		var errs [2]error
		for i, sealer := range []*seal.Sealer{tr.Sealer(5), other.Sealer(10)} {
			running.Go(func() { _, errs[i] = sealAll(t, sealer) })
		}
		deliver(other, "b", 12, 5)
		running.Wait()
		must(t, errors.Join(errs[:]...))
		tr.Seal()
		equal(t, "records", len(tr.Events("type:segment.sealed")), len(tr.Segments()))
		equal(t, "events", len(other.Events("job")), 120)
		equal(t, "rows", sendersRows(tr), 0)
		tr.MustVerify()
	})
}

func TestSealingMayStopAtAnyStep(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		stopper := tr.StopCommits()
		for step, reached := 1, true; reached; step++ {
			host := fmt.Sprint("host", step)
			deliver(tr, host, 2, 10)
			stopper.StopAt(step)
			_, err := sealAll(t, tr.Sealer(10))
			reached = stopper.Disarm()
			if !reached {
				must(t, err)
				equal(t, "two segments were each sealed and pruned", step > 8, true)
			}
			for _, next := range []func(){tr.Start, tr.Seal} {
				next()
				tr.MustVerify()
				equal(t, host+": events", len(tr.Events("job")), 20*step)
				equal(t, host+": a redelivery", tr.Send(trailtest.Jobs(host, 0, 19)...).Stored, 0)
			}
			equal(t, host+": rows", sendersRows(tr), 0)
			equal(t, host+": records", len(tr.Events("type:segment.sealed")), len(tr.Segments()))
		}
	})
}

// onPrune ends a Sealer's Run once it has pruned, which it shows by reclaiming room.
type onPrune struct {
	store.Backend
	stop func()
}

func (o onPrune) Reclaim(context.Context, *sql.DB, store.Reclaiming) error {
	o.stop()
	return nil
}

func TestAServerSealsAndPrunesWhatIsDue(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		tr.Wrap = func(b store.Backend) store.Backend { return onPrune{b, stop} }
		tr.Start()
		deliver(tr, "a", 3, 5)
		tr.Sealer(10).Run(ctx, nil)
		equal(t, "segments", spans(tr), []event.Range{{0, 9}})
		equal(t, "rows", sendersRows(tr), 5)
	})
}
