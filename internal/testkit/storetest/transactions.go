package storetest

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

func testMigrationsTakeTurns(t *testing.T, db Database) {
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			a, err := db.Appender(t.Context())
			if err != nil {
				return err
			}
			head, err := a.Head(t.Context())
			if !head.Empty() {
				t.Errorf("a new database has the head %+v", head)
			}
			return errors.Join(err, a.Close())
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func testNewerSchema(f *fixture) {
	_, err := f.appender.DB.ExecContext(f.ctx, "insert into schema_version (version_id, is_applied) values (9999, true)")
	f.must(err)
	_, writeErr := f.db.Appender(f.ctx)
	_, readErr := f.db.Reader(f.ctx)
	for _, err := range []error{writeErr, readErr} {
		if err == nil || !strings.Contains(err.Error(), "use the newer Cairn") {
			f.Errorf("got %v, want a refusal", err)
		}
	}
}

func testRollback(f *fixture) {
	e, giveUp := at(0), errors.New("give up")
	for _, end := range []func() error{func() error { return giveUp }, func() error { panic(giveUp) }} {
		err := func() (err error) {
			defer func() {
				if cause, ok := recover().(error); ok {
					err = cause
				}
			}()
			return f.appender.Append(f.ctx, func(tx *store.Tx) error {
				f.must(errors.Join(
					tx.StartIndex(f.ctx, false),
					tx.PutMonth(f.ctx, store.Month{Month: month.Next()}),
					tx.PutDeliveries(f.ctx, []*store.Delivery{delivery(0, []byte("body"))}),
					tx.PutEvents(f.ctx, []store.Row{{Event: &e}}),
					tx.PutCheckpoint(f.ctx, ledger.Checkpoint{Note: "note"}, []ledger.Tile{{Hashes: []byte{1}}}),
					tx.PutSegment(f.ctx, store.Segment{ID: 1, Month: month}, []byte{1}, []byte{2}),
					tx.PutSenders(f.ctx, []*store.Sender{{}}),
					tx.PutStates(f.ctx, []store.State{{Value: []byte{1}}}),
					tx.PutFindings(f.ctx, []*event.Finding{{}})))
				return end()
			})
		}()
		f.equal("error", err, giveUp)
		// A transaction left open would be committed by the next.
		f.commit(func(*store.Tx) error { return nil })
		for table, want := range map[string]int{
			"month": 1, "delivery": 0, "audit_event": 0, "epoch": 0, "tile": 0, "sender": 0, "checker_state": 0, "finding": 0,
			"segment": 0, "segment_chunk": 0,
		} {
			var n int
			f.must(f.appender.DB.QueryRowContext(f.ctx, "select count(*) from "+table).Scan(&n))
			f.equal("rows of "+table, n, want)
		}
	}
}

func testLock(f *fixture) {
	other, e := f.openAppender(), at(0)
	f.commit(func(tx *store.Tx) error {
		f.must(tx.PutEvents(f.ctx, []store.Row{{Event: &e}}))
		ctx, cancel := context.WithTimeout(f.ctx, 200*time.Millisecond)
		defer cancel()
		err := other.Append(ctx, func(*store.Tx) error { f.Error("two writers held the lock"); return nil })
		if err == nil || errors.Is(err, store.ErrUnknownOutcome) {
			f.Errorf("the second writer got %v, want a plain failure", err)
		}
		head, err := f.reader.Head(f.ctx)
		f.equal("the end before the commit", head.End, int64(0))
		return err
	})
	f.must(other.Append(f.ctx, func(tx *store.Tx) error {
		head, err := tx.Head(f.ctx)
		f.equal("the end after the commit", head.End, int64(1))
		return err
	}))
}
