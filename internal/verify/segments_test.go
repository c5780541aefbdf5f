package verify_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify"
	"cairn/internal/writer"
)

// placeHold records an event whose row stays when it is sealed. The hold covers no month of the trail.
func placeHold(t *testing.T, tr *trailtest.Trail) {
	_, err := retention.PlaceHold(t.Context(), tr.Writer, custody.Hold{From: 202001, To: 202001, Reason: "a lawsuit"})
	must(t, err)
}

func sealAll(t *testing.T, tr *trailtest.Trail, mostEvents int64) error {
	_, err := tr.Sealer(mostEvents).All(t.Context(), store.Reuse, func(_, _ int64) {})
	return err
}

func TestALostRowOfTheCatalogueComesBack(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 2)
		placeHold(t, tr)
		placeHold(t, tr)
		send(tr, 3, 5)
		tr.Seal()
		first := tr.Segments()[0]
		for _, statement := range []string{
			"delete from segment",
			"delete from segment where id = 8",
			"update segment set description = replace(description, 'agents', 'others') where id = 8",
			"update segment set id = 7 where id = 8",
		} {
			tr.Tamper(statement)
			tr.Start()
			// The holds' rows look unsealed. A segment of them would be in the way of the lost one.
			if err := sealAll(t, tr, 0); !errors.Is(err, writer.ErrUnvouched) {
				t.Fatalf("%s: sealing gave %v", statement, err)
			}
			tr.RepairTables()
			tr.MustVerify()
			if !reflect.DeepEqual(tr.Segments()[0], first) || len(tr.Events("job")) != 6 {
				t.Fatalf("%s: the segments are %+v", statement, tr.Segments())
			}
			tr.Seal()
		}
	})
}

func TestALostFindingComesBackFromItsSealedEvents(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Element("a", "1", "one"), trailtest.Element("a", "1", "other"))
		tr.Seal()
		acknowledge(t, tr)
		tr.Seal()
		want := tr.Findings(event.Acknowledged)
		for _, statement := range []string{"delete from finding", "delete from finding where kind = 'conflict'; delete from segment"} {
			tr.Tamper(statement)
			tr.Start()
			tr.RepairTables()
			if got := tr.Findings(event.Acknowledged); len(want) != 1 || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: got %+v, want %+v", statement, got, want)
			}
			tr.MustVerify()
		}
	})
}

func TestASegmentFromBeforeARedactionCannotBePutBack(t *testing.T) {
	const putBack = "delete from segment where id in (select id from scratch_new); delete from segment_chunk where segment in (select id from scratch_new); " +
		"insert into segment select * from scratch_old; insert into segment_chunk select * from scratch_chunks"
	for name, statements := range map[string]string{"alone": putBack, "with the row index lost": putBack + "; delete from row_index"} {
		t.Run(name, func(t *testing.T) {
			trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
				send(tr, 0, 2)
				tr.Seal()
				tr.Tamper("create table scratch_old as select * from segment; create table scratch_chunks as select * from segment_chunk")
				_, err := tr.Redact(t.Context(), redact.Request{Position: 1, By: "pat", Reason: "why"})
				must(t, err)
				tr.Tamper("create table scratch_new as select * from segment")
				tr.Tamper(statements)
				tr.Start()
				if found := tr.Events(`"job 1"`); name == "alone" && len(found) > 0 {
					t.Errorf("a search finds %+v", found)
				}
				tr.RepairTables()
				covers := func(d event.Damage) bool { return d.First <= 1 && 1 <= d.Last }
				if r := tr.Verify(); !slices.ContainsFunc(r.Damage, covers) {
					t.Errorf("even once the tables are acknowledged, got %q", r.Failures())
				}
			})
		})
	}
}

func TestALostRowIndexStopsNeitherIngestNorReading(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 2)
		tr.Seal()
		tr.Tamper("delete from row_index")
		tr.Start()
		send(tr, 3, 5)
		if found := tr.Events("job"); len(found) != 6 || string(tr.Bytes(found[0])) != trailtest.Jobs("web1", 0, 0)[0] {
			t.Fatalf("got %+v", found)
		}
		if _, err := tr.Sealer(0).SealNext(t.Context(), ledger.MaxPosition); !errors.Is(err, writer.ErrUnvouched) {
			t.Errorf("sealing gave %v", err)
		}
		tr.RepairTables()
		tr.Seal()
		if r := tr.Send(trailtest.Jobs("web1", 0, 5)...); r.Stored != 0 || len(tr.Segments()) != 2 {
			t.Errorf("got %+v, with the segments %+v", r, tr.Segments())
		}
		tr.MustVerify()
	})
}

func TestDamageToASegmentNamesItsPositions(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		threeDeliveries(tr)
		must(t, sealAll(t, tr, 3))
		restore := backup(tr, "sealed_")
		for _, file := range []store.SegmentFile{store.EventsFile, store.IndexOfEvents} {
			tr.DamageChunks(tr.Segments()[1], file)
			for _, reader := range []string{"a reader with a cache", "a new reader"} {
				found := tr.Verify().Damage
				elsewhere := func(d event.Damage) bool { return d.First < 3 || d.Last > 5 }
				if !slices.Contains(found, at(event.FaultBadSegment, 3, 5)) || slices.ContainsFunc(found, elsewhere) {
					t.Errorf("file %d, %s: got %v", file, reader, found)
				}
				tr.Start()
			}
			restore()
		}
	})
}

func TestVerifyRaisesNoAlarmBesideSealingAndPruning(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		for n := range 30 {
			tr.Send(trailtest.Jobs(fmt.Sprint("host", n), 1, 100)...)
		}
		other := tr.Join()
		var sealing sync.WaitGroup
		defer sealing.Wait()
		done := make(chan struct{})
		sealing.Go(func() {
			defer close(done)
			if err := sealAll(t, other, 100); err != nil {
				t.Error(err)
			}
		})
		for running := true; running; tr.MustVerify() {
			select {
			case <-done:
				running = false
			default:
			}
		}
	})
}

// interrupted runs meanwhile just before one of the reads of events, rows or bytes.
type interrupted struct {
	verify.Trail
	reads     *trailtest.Stopper
	meanwhile func()
}

func (i interrupted) beforeRead() {
	if i.reads.Step() != nil {
		i.meanwhile()
	}
}

func (i interrupted) Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	i.beforeRead()
	return i.Trail.Walk(ctx, from, to, visit)
}

func (i interrupted) EachBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error {
	i.beforeRead()
	return i.Trail.EachBytes(ctx, events, visit)
}

func (i interrupted) WalkRows(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	i.beforeRead()
	return i.Trail.WalkRows(ctx, from, to, visit)
}

func (i interrupted) EachRowBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error {
	i.beforeRead()
	return i.Trail.EachRowBytes(ctx, events, visit)
}

func TestEventsMayBeSealedAndPrunedBeforeAnyReadOfACheck(t *testing.T) {
	for _, backend := range trailtest.Backends {
		for read, reached := 1, true; reached; read++ {
			tr := trailtest.Open(t, backend.New(t))
			sealAndPrune := func() {
				if err := sealAll(t, tr, 0); err != nil {
					t.Error(err)
				}
			}
			send(tr, 0, 2)
			_, err := tr.Sealer(0).SealNext(t.Context(), ledger.MaxPosition)
			must(t, err)
			send(tr, 3, 5)
			trail := interrupted{tr.Reader, &trailtest.Stopper{}, sealAndPrune}
			trail.reads.StopAt(read)
			r, err := verify.Run(t.Context(), verify.Options{Trail: trail, Key: tr.Key()})
			must(t, err)
			reached = trail.reads.Disarm()
			if !r.OK() {
				t.Errorf("%s, before read %d: %q", backend.Name, read, r.Failures())
			}
			tr.Stop()
		}
	}
}
