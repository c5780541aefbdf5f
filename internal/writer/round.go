package writer

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/store"
)

// A round is one transaction under the ledger lock. It gathers its changes in
// memory and writes them at the end, a statement a table.
type round struct {
	ctx context.Context
	w   *Writer
	tx  *store.Tx

	tip    *tip
	broke  bool // this round began a new epoch
	ticked bool
	newPin bool // this round recorded that the pin was absent
	month  event.Month
	clock  store.UptimeClock

	deliveries  []*store.Delivery
	rows        []store.Row
	leaves      []leaf // beside rows
	senders     map[event.SenderKey]*store.Sender
	known       map[event.Digest]store.Known
	anyRedacted bool // among those
	redactions  redactions
	states      states
	reports     reports
	findings    map[int64]*event.Finding // changed in this round

	// epochs are those against which stored rows have been checked, newest first. olderEpoch
	// is the next one back, if there is one.
	epochs         []*signedEpoch
	olderEpoch     ledger.Checkpoint
	redactedLeaves map[int64]ledger.Hash
}

// A leaf is what a row's hash needs beside the row.
type leaf struct {
	event *ledger.Hash
	seal  *ledger.Seal
}

func newRound(ctx context.Context, w *Writer, tx *store.Tx) *round {
	return &round{
		ctx: ctx, w: w, tx: tx,
		senders:  map[event.SenderKey]*store.Sender{},
		states:   states{ctx: ctx, tx: tx, values: map[store.StateKey][]byte{}, changed: map[store.StateKey]bool{}},
		findings: map[int64]*event.Finding{},
		known:    map[event.Digest]store.Known{},
	}
}

// A Moment is the trail as a task under the lock sees it.
type Moment struct {
	// Now is the database's clock, and End the position of the next event.
	Now event.Time
	End int64
	// Record appends one of Cairn's own events to this commit, with body as its JSON.
	Record func(e event.Event, body any) error
}

// next is the position of the next event. The tree takes in the rows only as they are written.
func (r *round) next() int64 { return r.tip.checkpoint.End() + int64(len(r.rows)) }

func (r *round) moment() Moment { return Moment{r.tx.Now, r.next(), r.record} }

// begin finds the head to build on, the index of the side tables, and the month to write into.
func (r *round) begin(may consent, pinAbsent bool) error {
	head, err := r.tx.Head(r.ctx)
	if err != nil {
		return err
	}
	broken, err := r.findTip(head, may)
	if err != nil {
		return err
	}
	adopted, err := r.openIndex(head, broken, may)
	if err != nil {
		return err
	}
	if err := r.loadClock(); err != nil {
		return err
	}
	if err := r.findMonth(); err != nil {
		return err
	}

	r.olderEpoch = r.tip.checkpoint
	if broken != nil {
		r.broke = true
		r.olderEpoch, _ = ledger.ParseCheckpoint(broken.LastGood)
		if err := r.recordBreak(*broken); err != nil {
			return err
		}
	}
	if adopted > 0 {
		if err := r.recordAdoption(adoption{Rows: adopted}); err != nil {
			return err
		}
	}
	if pinAbsent && head.End > 0 {
		r.newPin = true
		return r.recordNewPin()
	}
	return nil
}

// An arrival waits for its checker.
type arrival struct {
	source.Arrival
	checker source.Checker
	token   string
}

func (r *round) run(group []*job) error {
	if err := r.loadSenders(group); err != nil {
		return err
	}
	if err := r.probe(group); err != nil {
		return err
	}
	var arrivals []arrival
	for _, j := range group {
		if j.batch != nil {
			arrived := r.place(j.batch)
			j.result = summarise(arrived)
			arrivals = append(arrivals, r.bySender(j.batch, arrived)...)
		}
	}
	for _, a := range arrivals {
		if err := r.hear(a); err != nil {
			return err
		}
	}
	r.check(arrivals)
	for _, j := range group {
		if j.task != nil {
			if err := j.task(r); err != nil {
				return err
			}
		}
	}
	if err := r.excuseClosed(); err != nil {
		return err
	}
	if err := r.conclude(); err != nil {
		return err
	}
	return r.write()
}

// conclude records what the round has found. Mismatches come first, because a finding must not
// be settled by state that was lost. They also come last, because settling reads more rows.
func (r *round) conclude() error {
	r.states.checkOverwritten()
	if _, err := r.recordMismatches(); err != nil {
		return err
	}
	if err := r.settleFindings(); err != nil {
		return err
	}
	_, err := r.recordMismatches()
	return errors.Join(r.states.err, err)
}

func (r *round) check(arrivals []arrival) {
	var needs []store.StateKey
	followed := make([]bool, len(arrivals))
	for i, a := range arrivals {
		state, keys := r.states.of(a.SenderKey), a.checker.Needs(a.Arrival)
		needs, followed[i] = append(append(needs, state.keys(keys)...), state.key(r.arrivalsKey())), slices.Contains(keys, check.StandingKey)
	}
	r.states.load(needs)
	for i, a := range arrivals {
		r.countArrival(a.Arrival, followed[i])
		r.reports.add(a.SenderKey, a.checker.Check(r.states.of(a.SenderKey), a.Arrival)...)
	}
}

// record appends one of Cairn's own events, whose bytes are body as JSON.
func (r *round) record(e event.Event, body any) error {
	bytes, err := json.Marshal(body)
	if err != nil {
		return err
	}
	e.Sender, e.Span = event.Own, event.Span{Length: len(bytes)}
	d := &event.Delivery{Source: event.Own, Kind: event.Own, Via: event.ViaInternal, Body: bytes}
	r.place(r.w.Prepare(d, []source.Event{{Event: e}}, nil))
	return nil
}

// writeRows grows the tree while the database is busy with the rows.
func (r *round) writeRows() error {
	var hashing sync.WaitGroup
	defer hashing.Wait()
	hashing.Go(func() {
		var hasher ledger.Hasher
		for i, row := range r.rows {
			r.tip.tree.Append(hasher.Leaf(row.Event, *r.leaves[i].event, *r.leaves[i].seal))
		}
	})
	if err := r.tx.PutDeliveries(r.ctx, r.deliveries); err != nil {
		return err
	}
	return r.tx.PutEvents(r.ctx, r.rows)
}

func (r *round) write() (err error) {
	if len(r.rows) > 0 {
		if err := r.writeRows(); err != nil {
			return err
		}
	}
	if len(r.rows) > 0 || r.tip.checkpoint.Note == "" {
		if r.tip.checkpoint, err = r.w.key.Sign(r.tip.checkpoint.Origin, r.tip.tree); err != nil {
			return err
		}
		if err := r.tx.PutCheckpoint(r.ctx, r.tip.checkpoint, r.tip.tree.Flush()); err != nil {
			return err
		}
	}
	if err := r.tx.PutSenders(r.ctx, slices.Collect(maps.Values(r.senders))); err != nil {
		return err
	}
	if err := r.states.write(); err != nil {
		return err
	}
	if err := r.tx.PutFindings(r.ctx, slices.Collect(maps.Values(r.findings))); err != nil {
		return err
	}
	return r.tx.SignIndex(r.ctx, r.w.key, r.tip.checkpoint)
}
