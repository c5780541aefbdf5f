// Package writer is the only appender to a trail. It commits the waiting
// deliveries in groups: dedupe, positions, checkers, findings, tiles and a signed
// checkpoint, all in one transaction.
package writer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/datadir"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// Options say where and how a Writer writes.
type Options struct {
	Store *store.Appender
	Key   *ledger.Key
	Pin   datadir.Pin
	// JSONB also fills PostgreSQL's jsonb column.
	JSONB bool
	// Metrics may be nil.
	Metrics prometheus.Registerer

	// OldKey lets Open take over a trail that this other key signed, and Resume
	// lets it go on in an empty database. Each records a break.
	OldKey *ledger.Verifier
	Resume bool
}

// A Writer appends to one trail, beside any other Writers on the same database.
type Writer struct {
	store   *store.Appender
	key     *ledger.Key
	pin     datadir.Pin
	jsonb   bool
	metrics metrics

	queue     queue
	pressure  pressure
	committed chan committed
	running   sync.WaitGroup
	// trouble is why the last attempt to commit failed, or nil.
	trouble atomic.Pointer[error]

	// These belong to the goroutine that commits.
	pinned ledger.Checkpoint
	tip    *tip
	ticked time.Time // when this instance last ticked
}

// A Result says what became of a batch's events.
type Result struct {
	Stored, Duplicates int
}

// committed is a group whose senders wait only for the pin.
type committed struct {
	jobs       []*job
	checkpoint ledger.Checkpoint
}

// Open checks the head against the key and the pin, starting a trail or a new
// epoch if need be. The caller closes the store after the Writer.
func Open(ctx context.Context, o Options) (*Writer, error) {
	w := &Writer{
		store: o.Store, key: o.Key, pin: o.Pin, jsonb: o.JSONB, metrics: newMetrics(o.Metrics),
		queue: queue{wake: make(chan struct{}, 1)}, committed: make(chan committed, 16),
	}
	var err error
	if w.pinned, err = o.Pin.Read(); err != nil {
		return nil, err
	}
	if trail := w.pinned.Trail(); trail != "" && trail != o.Key.Verifier.Trail() {
		return nil, fmt.Errorf("the pin %s belongs to the trail %s, and the key to %s; check --pin-file and --key-file",
			o.Pin, trail, o.Key.Verifier.Trail())
	}
	if err := w.commit(ctx, consent{o.OldKey, o.Resume}, func() []*job { return nil }); err != nil {
		return nil, err
	}
	if err := w.pin.Raise(w.tip.checkpoint); err != nil {
		return nil, fmt.Errorf("writing the pin: %w", err)
	}
	w.running.Go(w.commitGroups)
	w.running.Go(w.pinAndAnswer)
	return w, nil
}

// Close finishes the commit that is under way, and fails what still waits.
func (w *Writer) Close() {
	w.queue.close()
	w.running.Wait()
}

// Submit returns nil once the batch is durable. When ctx ends it stops waiting,
// but a commit that has begun goes on, and a retry then finds duplicates.
func (w *Writer) Submit(ctx context.Context, b *Batch) (Result, error) {
	j := &job{batch: b}
	if err := w.await(ctx, j); err != nil {
		return Result{}, err
	}
	return j.result, nil
}

// Ping returns nil if a commit succeeds now.
func (w *Writer) Ping(ctx context.Context) error {
	return w.do(ctx, func(*round) error { return nil })
}

// do runs task under the lock. An error from task fails the whole group, and the
// task may then run again.
func (w *Writer) do(ctx context.Context, task func(*round) error) error {
	return w.await(ctx, &job{task: task})
}

func (w *Writer) await(ctx context.Context, j *job) error {
	j.done = make(chan error, 1)
	if err := w.queue.add(j); err != nil {
		return err
	}
	select {
	case err := <-j.done:
		return err
	case <-ctx.Done():
		w.queue.withdraw(j)
		if trouble := w.trouble.Load(); trouble != nil {
			return *trouble
		}
		return fmt.Errorf("the commit did not finish in time: %w", ctx.Err())
	}
}

const (
	// commitTimeout frees the writer from a database that has stopped answering.
	// The largest delivery takes seconds.
	commitTimeout = 2 * time.Minute
	retryPause    = 200 * time.Millisecond
)

// commitGroups takes each group only once it holds the lock. Jobs therefore ride
// out a short outage in the queue, and those that gave up are never begun.
func (w *Writer) commitGroups() {
	defer close(w.committed)
	for w.queue.wait() {
		var group []*job
		err := w.commit(context.Background(), consent{}, func() []*job { group = w.queue.take(); return group })
		w.noteTrouble(err)
		switch {
		case err == nil:
			w.committed <- committed{group, w.tip.checkpoint}
		case len(group) == 0:
			time.Sleep(retryPause)
		case !group[0].alone && !errors.Is(err, store.ErrUnknownOutcome):
			w.queue.retry(group)
		default:
			for _, j := range group {
				j.done <- err
			}
		}
	}
}

// noteTrouble logs the start and the end of a failure, not each attempt.
func (w *Writer) noteTrouble(err error) {
	if err == nil {
		if w.trouble.Swap(nil) != nil {
			slog.Info("commits succeed again")
		}
		return
	}
	w.metrics.failures.Inc()
	if before := w.trouble.Swap(&err); before == nil || (*before).Error() != err.Error() {
		slog.Error("a commit failed", "error", err)
	}
}

// commit is one transaction. After a success w.tip is the new head.
func (w *Writer) commit(ctx context.Context, may consent, take func() []*job) (err error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a commit panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
		if err != nil {
			w.tip = nil
		}
	}()
	// The pin is read before the head. The other way round, another process could
	// commit and pin in between, which would look like a restore.
	if pinned, err := w.pin.Read(); err == nil && pinned.End() > w.pinned.End() {
		w.pinned = pinned
	}
	began := time.Now()
	var r *round
	err = w.store.Append(ctx, func(tx *store.Tx) error {
		r = newRound(ctx, w, tx)
		if err := r.begin(may); err != nil {
			return err
		}
		return r.run(take())
	})
	if err != nil {
		return err
	}
	w.tip, w.pinned = r.tip, r.tip.checkpoint
	if r.ticked {
		w.ticked = time.Now()
	}
	w.metrics.observe(r, time.Since(began))
	w.pressure.note(len(r.rows), began, time.Now())
	r.log()
	return nil
}

// pinAndAnswer runs beside the next commit. Senders hear only after the pin is
// raised, so that a restore which loses an acknowledged event is noticed.
func (w *Writer) pinAndAnswer() {
	var raised int64
	for done := range w.committed {
		for len(w.committed) > 0 {
			next := <-w.committed
			done = committed{append(done.jobs, next.jobs...), next.checkpoint}
		}
		if done.checkpoint.End() > raised {
			// The events are durable whatever happens to the pin, and refusing them
			// would only put more at risk.
			if err := w.pin.Raise(done.checkpoint); err != nil {
				w.metrics.pinFailures.Inc()
				slog.Error("the pin was not raised, so a restore could go unnoticed", "error", err)
			} else {
				raised = done.checkpoint.End()
			}
		}
		for _, j := range done.jobs {
			j.done <- nil
		}
	}
}
