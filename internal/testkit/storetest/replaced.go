package storetest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

func testStates(f *fixture) {
	sender := event.SenderKey{Source: "agents", Sender: widest()}
	var states []store.State
	var keys []store.StateKey
	for n := range 600 {
		keys = append(keys, store.StateKey{SenderKey: sender, Key: fmt.Sprintf("%04d", n) + widest()[4:]})
		states = append(states, store.State{StateKey: keys[n], Value: []byte{0, 0xff, byte(n)}})
	}
	neighbour := store.State{StateKey: store.StateKey{SenderKey: event.SenderKey{Source: "other", Sender: sender.Sender}, Key: keys[0].Key}, Value: []byte{1}}
	f.commit(func(tx *store.Tx) error { return tx.PutStates(f.ctx, append(states, neighbour)) })
	states[0].Value, states[1].Value = nil, []byte("replaced")
	f.commit(func(tx *store.Tx) error { return tx.PutStates(f.ctx, states[:2]) })

	got, err := f.reader.States(f.ctx, append(keys, neighbour.StateKey))
	f.must(err)
	slices.SortFunc(got, func(a, b store.State) int { return strings.Compare(a.Key, b.Key) })
	f.equal("states", got, append([]store.State{neighbour}, states[1:]...))
}

func testSenders(f *fixture) {
	imported := store.Sender{SenderKey: event.SenderKey{Source: "a"}, FirstSeenAt: event.MinTime}
	live := store.Sender{SenderKey: event.SenderKey{Source: "b", Sender: widest()}, FirstSeenAt: 1, LastSeenAt: 2, Token: "old"}
	f.commit(func(tx *store.Tx) error { return tx.PutSenders(f.ctx, []*store.Sender{&live, &imported}) })
	live.LastSeenAt, live.Events, live.Token, live.HighestOrder = event.MaxTime, math.MaxInt64, "new", math.MaxInt64-1
	live.SeenUptime, live.Heartbeat, live.SilentAt, live.RetiredAt, live.ReturnedAt = 1e6*time.Hour, time.Microsecond, 3, 4, 5
	f.commit(func(tx *store.Tx) error {
		f.must(tx.PutSenders(f.ctx, []*store.Sender{&live}))
		got, err := tx.SendersAmong(f.ctx, []event.SenderKey{live.SenderKey, {Source: "b"}})
		f.equal("senders among", got, []store.Sender{live})
		return err
	})
	got, err := f.reader.Senders(f.ctx)
	f.must(err)
	f.equal("senders", got, []store.Sender{imported, live})
}

func testFindings(f *fixture) {
	sender := event.SenderKey{Source: "agents", Sender: widest()}
	var want []event.Finding
	for i, state := range []event.FindingState{event.Open, event.Acknowledged, event.Resolved} {
		finding := event.Finding{ID: ledger.MaxPosition - int64(i), Kind: event.KindConflict, SenderKey: sender, State: event.Open, Evidence: []byte("null")}
		f.commit(func(tx *store.Tx) error { return tx.PutFindings(f.ctx, []*event.Finding{&finding}) })
		finding.State, finding.Detail, finding.Evidence = state, "detail ?", []byte(`{"b":"\u0000", "a":1e400}`)
		finding.OpenedAt, finding.ChangedAt, finding.Position, finding.AcknowledgedBy, finding.Note = event.MinTime, event.MaxTime, 7, "admin", "é"
		f.commit(func(tx *store.Tx) error { return tx.PutFindings(f.ctx, []*event.Finding{&finding}) })
		want = append(want, finding)
	}
	snap, err := f.reader.Snapshot(f.ctx, true)
	f.must(err)
	f.equal("findings", snap.Findings, want)
	counts, err := f.reader.OpenFindings(f.ctx)
	f.must(err)
	f.equal("open findings", counts, map[event.FindingKind]int{event.KindConflict: 1})
	_, err = f.reader.Finding(f.ctx, 0)
	f.equal("an absent finding", err, store.ErrNotFound)
	f.commit(func(tx *store.Tx) error {
		live, err := tx.LiveFindings(f.ctx, []event.SenderKey{sender, {Source: "agents"}})
		slices.Reverse(live)
		f.equal("live findings", live, want[:2])
		return err
	})
}

func testHead(f *fixture) {
	id := ledger.TileID{Level: 1, Number: 1 << 40}
	for _, c := range []ledger.Checkpoint{{Start: 9, Note: "short"}, {Start: 9, Note: "grown"}, {Note: "first"}} {
		f.commit(func(tx *store.Tx) error {
			return tx.PutCheckpoint(f.ctx, c, []ledger.Tile{{TileID: id, Hashes: []byte(c.Note)}})
		})
	}
	for start, want := range map[int64]string{0: "first", 9: "grown", 5: ""} {
		hashes, err := f.reader.Tiles(f.ctx, start)(id)
		f.must(err)
		f.equal("tile", string(hashes), want)
	}
	endsAt := func(end int64) {
		f.Helper()
		snap, err := f.reader.Snapshot(f.ctx, true)
		f.must(err)
		f.equal("epochs", snap.Epochs, []store.Epoch{{Note: "first"}, {Start: 9, Note: "grown"}})
		f.equal("the head's epoch", snap.Head.Epoch, store.Epoch{Start: 9, Note: "grown"})
		f.equal("the head's end", snap.Head.End, end)
	}
	f.put(at(-5))
	endsAt(0)
	f.put(at(10))
	endsAt(11)
	f.commit(func(tx *store.Tx) error { return tx.PutDeliveries(f.ctx, []*store.Delivery{delivery(20, nil)}) })
	endsAt(21)
	f.put(at(math.MaxInt64))
	endsAt(ledger.MaxPosition + 1)
}

func testMonths(f *fixture) {
	f.must(f.appender.PrepareMonths(f.ctx))
	next := store.Month{Month: 202701, Start: 5, OpenedAt: 6}
	f.commit(func(tx *store.Tx) error {
		first, err1 := tx.CurrentMonth(f.ctx)
		f.equal("the first month", first, store.Month{Month: month, OpenedAt: 1, First: true})
		ready, err2 := tx.HasMonth(f.ctx, next.Month)
		f.equal("room for the next", ready, true)
		f.must(tx.PutMonth(f.ctx, next))
		second, err3 := tx.CurrentMonth(f.ctx)
		f.equal("the second month", second, next)
		return errors.Join(err1, err2, err3)
	})
}
