package writer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/datadir"
	"cairn/internal/sys/retry"
)

const (
	// commitTimeout frees the writer from a database that answers others, but not this transaction.
	// The largest delivery takes seconds.
	commitTimeout = 2 * time.Minute
	retryPause    = 200 * time.Millisecond
)

// committed is a group whose senders wait only for the pin.
type committed struct {
	jobs       []*job
	checkpoint ledger.Checkpoint
	commits    []datadir.Commit
}

// commitGroups takes each group only once it holds the lock. Jobs therefore ride
// out a short outage in the queue, and those that gave up are never begun.
func (w *Writer) commitGroups(ctx context.Context) {
	defer close(w.committed)
	// Closing the queue ends the tries, so no context does.
	_ = retry.Every(retryPause).Do(context.WithoutCancel(ctx), func() error { return w.commitQueued(ctx) })
}

// commitQueued commits groups until the queue is closed, or a commit fails before it has taken a group.
func (w *Writer) commitQueued(ctx context.Context) error {
	for w.queue.wait() {
		var group []*job
		err := w.commit(ctx, consent{}, func() []*job { group = w.queue.take(); return group })
		w.noteTrouble(err)
		switch {
		case err == nil:
			w.committed <- committed{jobs: group, checkpoint: w.tip.checkpoint, commits: w.lastCommit}
		case len(group) == 0:
			return err
		case !group[0].alone && !errors.Is(err, store.ErrUnknownOutcome):
			w.queue.retry(group)
		default:
			for _, j := range group {
				j.done <- err
			}
		}
	}
	return nil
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
	pinAbsent := w.readPin()

	began := time.Now()
	var r *round
	err = w.store.Append(ctx, func(tx *store.Tx) error {
		r = newRound(ctx, w, tx)
		if err := r.begin(may, pinAbsent); err != nil {
			return err
		}
		return r.run(take())
	})
	if err != nil {
		return err
	}
	w.tip, w.pinned = r.tip, r.tip.checkpoint
	w.lastCommit = nil
	if len(r.rows) > 0 {
		w.lastCommit = []datadir.Commit{{First: r.rows[0].Position, End: w.pinned.End(), Root: w.pinned.Root}}
	}
	if r.newPin {
		w.pinExpected.Store(false)
	}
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
			done = committed{jobs: append(done.jobs, next.jobs...), checkpoint: next.checkpoint, commits: append(done.commits, next.commits...)}
		}
		w.listCommits(done.commits)
		if done.checkpoint.End() > raised {
			// The events are durable whatever happens to the pin, and refusing them
			// would only put more at risk.
			if err := w.raisePin(done.checkpoint); err != nil {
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
