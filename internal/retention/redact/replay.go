package redact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/store/datadir"
)

// A Replay says what became of the redactions of a later trail.
type Replay struct {
	Outcome
	// Awaited counts those whose events this trail lacks, and will drop if they are sent again.
	Awaited int
	// Left says why each of the others could not be applied.
	Left []error
}

// Replay applies to a trail that was restored from a backup the redactions of a later copy of
// it. It takes only those that key has signed there, and only for the very same events.
// An error of store.ErrUnscrubbed comes with the Replay.
func (e Eraser) Replay(ctx context.Context, later *store.Reader, key ledger.Verifier, by string) (replay Replay, err error) {
	if key.Trail() != e.Writer.Key.Trail() {
		return replay, fmt.Errorf("that key is of the trail %s, and this trail is %s", key.Trail(), e.Writer.Key.Trail())
	}
	theirs, err := signedRecord(ctx, later, key)
	if err != nil {
		return replay, fmt.Errorf("the later trail: %w", err)
	}
	j, err := e.begin(ctx)
	if err != nil {
		return replay, err
	}
	// Quotes are found again here, where the findings may differ.
	redactions := slices.DeleteFunc(slices.Clone(theirs.state.Redactions), func(r custody.Redaction) bool { return r.Was != "" })
	markers, err := j.learn(redactions)
	if err != nil {
		return replay, err
	}
	var requests []Request
	for _, r := range redactions {
		same, err := j.hasSameEvent(theirs, r.Position)
		switch {
		case err != nil:
			return replay, err
		case same:
			reason := fmt.Sprintf("%s (first redacted by %s on %.10s, in a later copy of this trail)", r.Reason, r.By, r.At)
			requests = append(requests, Request{r.Position, by, reason})
		case slices.ContainsFunc(markers, func(m *custody.Fingerprinter) bool { return bytes.Equal(m.Name(), r.KeyName) }):
			replay.Awaited++
		case len(r.Fingerprints) > 0:
			replay.Left = append(replay.Left, fmt.Errorf(
				"position %d is not in this trail, and recognising it takes the later trail's %s; put that beside the pin", r.Position, datadir.RedactionKeyName))
		default:
			replay.Left = append(replay.Left, fmt.Errorf(
				"position %d is not in this trail, and its redaction cannot recognise it; if it is sent again, redact it by hand", r.Position))
		}
	}
	twins, err := j.twins(redactions, markers, 0, ledger.MaxPosition, by)
	if err != nil {
		return replay, err
	}
	requests = append(requests, twins...)
	slices.SortStableFunc(requests, func(a, b Request) int { return cmp.Compare(a.Position, b.Position) })
	requests = slices.CompactFunc(requests, func(a, b Request) bool { return a.Position == b.Position })

	var targets []*target
	for _, r := range requests {
		t, err := j.target(r)
		if _, refused := errors.AsType[refusal](err); refused {
			replay.Left = append(replay.Left, err)
		} else if err != nil {
			return replay, err
		} else {
			targets = append(targets, t)
		}
	}
	replay.Outcome, err = j.run(targets)
	return replay, err
}

// hasSameEvent reports whether both ledgers hold one leaf at position. A redaction leaves that
// leaf as it was.
func (j *job) hasSameEvent(theirs record, position int64) (bool, error) {
	ours, err := j.leafAt(j.ctx, position)
	if err != nil || ours == (ledger.Hash{}) {
		return false, err
	}
	other, err := theirs.leafAt(j.ctx, position)
	if err != nil {
		return false, fmt.Errorf("the later trail: %w", err)
	}
	return ours == other, nil
}
