// Package storetest is the one suite that every back end must pass.
package storetest

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// A Database opens connections of its own with each call, as a process would.
type Database struct {
	// Appender migrates first.
	Appender func(context.Context) (*store.Appender, error)
	// Reader fails unless the tables are up to date.
	Reader func(context.Context) (*store.Reader, error)
}

// Run runs each test on an empty database from create.
func Run(t *testing.T, create func(*testing.T) Database) {
	t.Run("migrations take turns", func(t *testing.T) { testMigrationsTakeTurns(t, create(t)) })
	for name, test := range map[string]func(*fixture){
		"a newer schema is refused": testNewerSchema,
		"rollback leaves nothing":   testRollback,
		"the lock excludes":         testLock,
		"events":                    testEvents,
		"known":                     testKnown,
		"walk":                      testWalk,
		"segments":                  testSegments,
		"pruning":                   testPruning,
		"bytes":                     testBytes,
		"states":                    testStates,
		"senders":                   testSenders,
		"findings":                  testFindings,
		"head":                      testHead,
		"months":                    testMonths,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, create(t)))
		})
	}
}

// month is open in every fixture.
const month event.Month = 202612

type fixture struct {
	*testing.T
	ctx      context.Context
	db       Database
	appender *store.Appender
	reader   *store.Reader
	key      *ledger.Key
}

func newFixture(t *testing.T, db Database) *fixture {
	f := &fixture{T: t, ctx: t.Context(), db: db}
	private, err := ledger.GenerateKey("")
	f.must(err)
	f.key, err = ledger.ParseKey(private)
	f.must(err)
	f.appender = f.openAppender()
	f.commit(func(tx *store.Tx) error { return tx.PutMonth(f.ctx, store.Month{Month: month, OpenedAt: 1}) })
	f.reader, err = db.Reader(f.ctx)
	f.must(err)
	f.reader.Trust(f.key.Verifier)
	t.Cleanup(func() { f.must(f.reader.Close()) })
	return f
}

func (f *fixture) openAppender() *store.Appender {
	a, err := f.db.Appender(f.ctx)
	f.must(err)
	f.Cleanup(func() { f.must(a.Close()) })
	return a
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("%s:\n got %+.200v\nwant %+.200v", what, got, want)
	}
}

func (f *fixture) commit(work func(*store.Tx) error) {
	f.Helper()
	f.must(f.appender.Append(f.ctx, func(tx *store.Tx) error {
		// The index is bound to no checkpoint, since these tests sign none.
		head, err := tx.Head(f.ctx)
		f.must(err)
		err = tx.OpenIndex(f.ctx, head, f.key.Verifier, ledger.Checkpoint{})
		if errors.Is(err, store.ErrNoIndex) {
			err = tx.StartIndex(f.ctx, false)
		}
		f.must(err)
		f.must(work(tx))
		f.equal("mismatches", tx.Mismatches(), []event.Mismatch(nil))
		return tx.SignIndex(f.ctx, f.key, ledger.Checkpoint{})
	}))
}

func (f *fixture) put(events ...event.Event) {
	f.Helper()
	rows := make([]store.Row, len(events))
	for i := range events {
		rows[i].Event = &events[i]
	}
	f.commit(func(tx *store.Tx) error { return tx.PutEvents(f.ctx, rows) })
}

func at(position int64) event.Event {
	return event.Event{Position: position, Month: month, OccurredAt: 1, ReceivedAt: 1}
}
