package writer

import (
	"log/slog"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/datadir"
)

// readPin takes in what other processes have pinned. It reports whether a pin that should
// be there is absent.
func (w *Writer) readPin() (absent bool) {
	// This is read first, so that a pin which is being written for the first time is not missed.
	expected := w.pinExpected.Load()
	pinned, err := w.pin.Read()
	if err == nil && pinned.End() > w.pinned.End() {
		w.pinned = pinned
	}
	return expected && err == nil && pinned.Note == ""
}

// raisePin pins c, unless the pin already reaches as far.
func (w *Writer) raisePin(c ledger.Checkpoint) error {
	err := w.pin.Raise(c)
	if err == nil {
		w.pinExpected.Store(c.End() > 0)
	}
	return err
}

// listCommits adds commits to the list beside the pin. Without them a loss is still noticed.
func (w *Writer) listCommits(commits []datadir.Commit) {
	if len(commits) == 0 {
		return
	}
	if err := w.pin.AddCommits(commits); err != nil {
		slog.Warn("a commit was not listed beside the pin", "error", err)
	}
}

// recordNewPin says that a trail with a past is getting a new pin. A restore from before this
// moment can no longer be noticed here, so whoever deletes the pin leaves a trace.
func (r *round) recordNewPin() error {
	body := struct {
		Position int64 `json:"position"`
	}{r.next()}
	return r.record(event.Event{Type: "pin.created", Text: "the pin was absent, and a new one starts at this event"}, body)
}
