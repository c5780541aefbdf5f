package redact

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/custody"
	"cairn/internal/store/datadir"
	"cairn/internal/words"
)

// A Replay says what became of the redactions of a later trail.
type Replay struct {
	Outcome
	// Awaited counts those whose events this trail lacks, and will drop if they are sent again.
	Awaited int
	// Left says why each of the others could not be applied.
	Left []event.UnappliedRedaction
}

// Replay applies to a trail that was restored from a backup the redactions of a later copy of
// it. It takes only those that key has signed there, and only for the very same events.
// An error of store.ErrUnscrubbed comes with the Replay.
func (e Eraser) Replay(ctx context.Context, later SignedReader, key ledger.Verifier, by string) (replay Replay, err error) {
	if key.Trail() != e.Writer.Key.Trail() {
		return replay, fmt.Errorf("that key is of the trail %s, and this trail is %s", key.Trail(), e.Writer.Key.Trail())
	}
	theirs, err := readSigned(ctx, later, key)
	if err != nil {
		return replay, fmt.Errorf("the later trail: %w", err)
	}
	j, err := e.begin(ctx)
	if err != nil {
		return replay, err
	}
	// The later trail's redactions of quotes are left out. This trail's findings may differ,
	// so its quotes are searched for afresh.
	redactions := slices.DeleteFunc(slices.Clone(theirs.state.Redactions), func(r custody.Redaction) bool { return r.Was != "" })
	fingerprinters, err := j.rememberInWriter(redactions)
	if err != nil {
		return replay, err
	}
	var requests []Request
	for _, r := range redactions {
		same, err := j.hasSameEvent(theirs, r.Position)
		if err != nil {
			return replay, err
		}
		madeFingerprints := func(f *custody.Fingerprinter) bool { return bytes.Equal(f.Name(), r.KeyName) }
		switch {
		case same:
			requests = append(requests, Request{Position: r.Position, By: by, Reason: words.RedactedAsInLaterTrail(r.Summary())})
		case slices.ContainsFunc(fingerprinters, madeFingerprints):
			replay.Awaited++
		case len(r.Fingerprints) > 0:
			replay.Left = append(replay.Left, event.UnappliedRedaction{Position: r.Position, MissingKeyFile: datadir.RedactionKeyName})
		default:
			replay.Left = append(replay.Left, event.UnappliedRedaction{Position: r.Position})
		}
	}
	resent, err := j.findResent(redactions, fingerprinters, 0, ledger.MaxPosition, by)
	if err != nil {
		return replay, err
	}
	requests = append(requests, resent...)

	var targets []*target
	for _, r := range onePerPosition(requests) {
		t, err := j.target(r)
		if _, refused := errors.AsType[refusal](err); refused {
			replay.Left = append(replay.Left, event.UnappliedRedaction{Position: r.Position, Refusal: err})
			continue
		}
		if err != nil {
			return replay, err
		}
		targets = append(targets, t)
	}
	replay.Outcome, err = j.run(targets)
	return replay, err
}

// hasSameEvent reports whether both ledgers hold the same leaf at position. A redaction does
// not change the ledger, so this works for a redacted event too.
func (j *job) hasSameEvent(theirs signedState, position int64) (bool, error) {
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
