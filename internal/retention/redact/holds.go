package redact

// The holds in force are read from their rows. If such a row were deleted, nothing else would stop
// a redaction, which cannot be undone. So this file looks for holds that the rows do not show.

import (
	"errors"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// ErrHoldsUnknown means that damage may hide a legal hold.
var ErrHoldsUnknown = errors.New("a legal hold may be hidden by damage")

// mayPlaceHold selects the events that place a hold, and the retention events that restate holds.
var mayPlaceHold = ownEventsAndRestatements(query.Pattern{custody.Placed})

// checkHoldsAreKnown fails with ErrHoldsUnknown if a hold may have lost its row, unless a person
// has acknowledged the damage.
func (j *job) checkHoldsAreKnown() error {
	findings, err := j.Trail.Findings(j.ctx)
	if err != nil || slices.ContainsFunc(findings, event.Finding.IsAcknowledgedDamage) {
		return err
	}
	start, err := j.lastRestatement()
	if err != nil {
		return err
	}
	end, err := j.Trail.End(j.ctx)
	if err != nil {
		return err
	}
	runs, err := j.separateRuns(end)
	if err != nil {
		return err
	}
	for _, run := range event.Ranges(runs).Within(start, end-1) {
		err := j.checkHoldsIn(run)
		// A damaged segment alone hides no hold, since a hold keeps its row when it is sealed.
		if err != nil && !errors.Is(err, segment.ErrDamaged) {
			return err
		}
	}
	return nil
}

// lastRestatement returns the position of the newest retention event, or 0 if there is none. That
// event restates all the holds before it.
func (j *job) lastRestatement() (int64, error) {
	if len(j.state.Read) == 0 {
		return 0, nil
	}
	first, err := j.Trail.Row(j.ctx, j.state.Read[0])
	if err != nil {
		return 0, err
	}
	if custody.RestatesAll(first.Type) {
		return first.Position, nil
	}
	return 0, nil
}

// checkHoldsIn finds a sealed hold in its segment, and then looks for its row. Of an unsealed hold
// that has lost its row, only the gap can be seen.
func (j *job) checkHoldsIn(run event.Range) error {
	view, err := search.NewView(j.ctx, j.Trail, search.Options{})
	if err != nil {
		return err
	}
	if err := search.EachRun(j.ctx, view, search.Request{Query: mayPlaceHold}, run[0], run[1]+1, j.checkRowsOf); err != nil {
		return err
	}
	for _, warning := range view.DamageWarnings() {
		if unread, isUnread := warning.(event.EventsUnread); isUnread {
			return holdMayBeAt(unread.First)
		}
	}
	return nil
}

func (j *job) checkRowsOf(holds []event.Event) error {
	for i := range holds {
		hold := &holds[i]
		row, err := j.Trail.Row(j.ctx, hold.Position)
		if errors.Is(err, store.ErrNotFound) {
			return holdMayBeAt(hold.Position)
		}
		if err != nil {
			return err
		}
		if row.Source != hold.Source || row.Type != hold.Type {
			return holdMayBeAt(hold.Position)
		}
	}
	return nil
}

func holdMayBeAt(position int64) error {
	return fmt.Errorf("%w: the row at position %d is missing or changed; run `cairn verify`, and put it right or acknowledge the damage finding", ErrHoldsUnknown, position)
}
