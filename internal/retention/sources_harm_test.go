package retention_test

import (
	"context"
	"os"
	"slices"
	"testing"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
	"cairn/internal/verify"
)

// A dropping is a month whose source noisy is due, with the means to stop retention at any step.
type dropping struct {
	shelf
	month   event.Month
	stopper *trailtest.Stopper
}

func newDropping(t *testing.T, l trail.Location, place string) dropping {
	tr := trailtest.Open(t, l)
	d := dropping{shelf: newShelf(t, tr)}
	d.FileEvents, d.FileBytes = 1<<20, 1<<20
	mix(tr)
	d.month = tr.NextMonth()
	tr.NextMonth()
	places[place](d.shelf, d.month)
	d.stopper = tr.StopCommits()
	d.Place = failing{d.Place, d.stopper}
	return d
}

func (d dropping) run() error {
	_, err := keeper(d.tr, noisyForAMonth(retention.Policy{Archive: d.Archive})).Apply(d.t.Context())
	return err
}

// stopAt reports whether the run had that many steps, and whether the source has left by now.
func (d dropping) stopAt(step int) (reached, recorded bool) {
	d.stopper.StopAt(step)
	_ = d.run()
	reached = d.stopper.Disarm()
	d.mustVerify()
	expiries := len(state(d.t, d.tr).Expiries)
	if found, warnings := d.find("job"); len(found) != 10-6*expiries || len(warnings) != expiries {
		d.t.Fatalf("after step %d, a search found %d events, with %v", step, len(found), warnings)
	}
	return reached, expiries > 0
}

func (d dropping) finish() {
	must(d.t, d.run())
	if n := d.stored(d.month, "noisy"); n > 0 {
		d.t.Fatalf("%d events are left", n)
	}
	d.whole(d.end() - 6)
	d.tr.Stop()
}

func TestDroppingASourceMayStopAtAnyStep(t *testing.T) {
	t.Parallel()
	// The steps of a restored month are those of rows and of the archive together.
	for _, place := range []string{"restored", "small segments that keep their rows"} {
		for _, backend := range trailtest.Backends {
			t.Run(place+"/"+backend.Name, func(t *testing.T) {
				d := newDropping(t, backend.New(t), place)
				for step := 1; ; step++ {
					reached, recorded := d.stopAt(step)
					if !reached && step < 10 {
						t.Fatalf("only %d steps", step)
					}
					// Until the record is stored nothing has changed, so the trail serves for the next step too.
					if reached && !recorded {
						continue
					}
					d.finish()
					if !reached {
						return
					}
					d = newDropping(t, backend.New(t), place)
				}
			})
		}
	}
}

func TestVerifyTellsADroppedSourceFromDeletion(t *testing.T) {
	// Positions 2, 3, 6 and 7 are those of agents.
	widened := custody.Bitmap{}
	for _, position := range []int64{0, 1, 2, 3, 4, 5, 8, 9} {
		widened.Add(position)
	}
	const deleteNeighbours = "delete from audit_event where position in (2, 3); delete from delivery where position = 2"
	edits := map[string]func(tr *trailtest.Trail){
		"a neighbour is deleted":   func(tr *trailtest.Trail) { tr.Tamper(deleteNeighbours) },
		"the bitmap is deleted":    func(tr *trailtest.Trail) { tr.Tamper("delete from dropped_source") },
		"the bitmap is relabelled": func(tr *trailtest.Trail) { tr.Tamper("update dropped_source set source = 'agents'") },
		"a bitmap is planted": func(tr *trailtest.Trail) {
			tr.Tamper("insert into dropped_source select month, 'agents', positions from dropped_source")
		},
		"the bitmap is widened": func(tr *trailtest.Trail) {
			tr.Tamper(deleteNeighbours)
			tr.Tamper("update dropped_source set positions = $1", widened.Encode())
		},
		"a forged row takes a dropped position": func(tr *trailtest.Trail) {
			tr.Tamper("create table forged as select * from audit_event where position = 2; " +
				"update forged set position = 4, dedupe_key = null; insert into audit_event select * from forged")
		},
		"a neighbour is passed off as the source's": func(tr *trailtest.Trail) {
			tr.Tamper("update audit_event set source = 'noisy' where position = 3")
		},
	}
	for name, edit := range edits {
		t.Run(name, func(t *testing.T) {
			trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
				mix(tr)
				month := fill(tr, 2)[0]
				apply(t, tr, noisyForAMonth(retention.Policy{}), dropNoisy(month))
				edit(tr)
				if tr.Verify().OK() {
					t.Fatal("it verifies")
				}
				// The next run deletes what looks left over, and that must not hide the edit.
				_, _ = keeper(tr, noisyForAMonth(retention.Policy{})).Apply(t.Context())
				if tr.Verify().OK() {
					t.Error("it verifies after retention has run")
				}
			})
		})
	}
}

func TestASearchStillWarnsOfADeletedNeighbour(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		mix(tr)
		month := fill(tr, 2)[0]
		apply(t, tr, noisyForAMonth(retention.Policy{}), dropNoisy(month))
		tr.Tamper("delete from audit_event where position = 3")
		if _, warnings := s.find("source:agents"); !slices.Equal(warnings, []event.Warning{event.EventsUnread{Count: 1, First: 3, Last: 3}}) {
			t.Errorf("got %v", warnings)
		}
	})
}

func TestAnEventCannotBePassedOffAsThatOfASourceThatIsDue(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		mix(tr)
		fill(tr, 2)
		tr.Tamper("update audit_event set source = 'noisy' where position in (2, 3)")
		_, err := keeper(tr, noisyForAMonth(retention.Policy{})).Apply(t.Context())
		if err == nil || len(state(t, tr).Expiries) > 0 || tr.Number("select count(*) from audit_event where source = 'noisy'") != 8 {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnOldSegmentOrFileCannotBePutBack(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		s.FileEvents, s.FileBytes = 1<<20, 1<<20
		mix(tr)
		first := fillAndSeal(tr, 1)[0]
		mix(tr)
		second := fillAndSeal(tr, 1)[0]
		apply(t, tr, s.policy(0), archived(first))
		tr.NextMonth()
		oldFile, err := os.ReadFile(s.files(first)[0])
		must(t, err)
		tr.Tamper("create table old_segment as select * from segment; create table old_chunk as select * from segment_chunk")
		apply(t, tr, noisyForAMonth(retention.Policy{Archive: s.Archive}), dropNoisy(first), dropNoisy(second))

		must(t, os.WriteFile(s.files(first)[0], oldFile, 0o600))
		if d := s.verify().Damage; len(d) != 1 || d[0].Fault != event.FaultBadFile {
			t.Errorf("got %v", d)
		}
		tr.Tamper("delete from segment; insert into segment select * from old_segment; delete from segment_chunk; insert into segment_chunk select * from old_chunk")
		tr.Start()
		if tr.Verify().OK() || len(tr.Events("source:noisy")) > 0 {
			t.Error("the old segment was accepted")
		}
	})
}

// overtaken lets retention delete a dropped source's events just after verify has taken its snapshot.
type overtaken struct {
	verify.Trail
	finish func()
}

func (o overtaken) Snapshot(ctx context.Context, whole bool) (store.Snapshot, error) {
	defer o.finish()
	return o.Trail.Snapshot(ctx, whole)
}

func TestVerifyIsNotAlarmedBySegmentsThatLoseASourceMeanwhile(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		mix(tr)
		fillAndSeal(tr, 2)
		stopper := tr.StopCommits()
		k := keeper(tr, noisyForAMonth(retention.Policy{}))
		for step := 1; len(state(t, tr).Expiries) == 0; step++ {
			stopper.StopAt(step)
			_, _ = k.Apply(t.Context())
			stopper.Disarm()
		}
		if !state(t, tr).Expiries.StillIn(&tr.Segments()[0]) {
			t.Fatal("it was not stopped before the segment was written again")
		}
		finish := func() {
			_, err := k.Apply(t.Context())
			must(t, err)
		}
		r, err := verify.Run(t.Context(), verify.Options{Trail: overtaken{tr.Reader, finish}, Key: tr.Key()})
		if must(t, err); !r.OK() {
			t.Errorf("got %+v", r.Failures())
		}
	})
}
