package redact

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A target is an event to erase, as it was checked against the ledger.
type target struct {
	Request
	// event is nil if its month is out of the database. bytes is empty if it was redacted before.
	event *event.Event
	bytes []byte
	// kind is that of its delivery.
	kind string
	// needsErasing says that its own rows have something to erase. Otherwise only quotes and the
	// database's files may still hold it.
	needsErasing bool
	// quoting marks one of Cairn's own events that quotes another. finding is then what it
	// says without its quotes, if it changes a finding.
	quoting bool
	finding *event.Finding

	result Result
}

// A refusal says why one event cannot be redacted as things stand.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// typesVerifyNeeds are the prefixes of the types of Cairn's own events that verify reads.
var typesVerifyNeeds = []string{event.FindingType, ledger.BreakType, "retention.", "hold.", custody.Redacted, store.SealedType}

func verifyNeeds(e *event.Event) bool {
	hasType := func(prefix string) bool { return strings.HasPrefix(e.Type, prefix) }
	return e.Source == event.Own && slices.ContainsFunc(typesVerifyNeeds, hasType)
}

// target finds the event that a request names, and checks that it may be erased.
func (j *job) target(r Request) (*target, error) {
	if strings.TrimSpace(r.Reason) == "" {
		return nil, errors.New("the reason is empty; say why with --reason, without repeating the secret")
	}
	earlier, month := j.redacted[r.Position], j.state.At(r.Position)
	t := &target{Request: r, result: Result{Position: r.Position, Earlier: earlier, Removed: month}}
	if j.inAbsentMonth(r.Position) {
		if month.Files != nil && earlier == nil {
			return nil, refuse("position %d is in the archive; run `cairn archive restore %s` first", r.Position, month.Month)
		}
		return t, nil
	}
	e, err := j.Trail.Event(j.ctx, r.Position)
	if errors.Is(err, store.ErrNotFound) {
		return nil, refuse("no event is at position %d", r.Position)
	} else if err != nil {
		return nil, err
	}
	if verifyNeeds(e) {
		return nil, refuse("position %d is of type %s, which `cairn verify` needs; if it quotes an event, redact that one, "+
			"and the quote goes too", e.Position, e.Type)
	}
	t.needsErasing = earlier == nil || earlier.OfFormat1()
	return t, j.load(t, e)
}

// checkErasable refuses an event whose month is under a legal hold or has left the database.
func (j *job) checkErasable(e *event.Event) error {
	if hold := j.state.HoldOn(e.Month); hold != nil {
		return refuse("position %d arrived in %s, which is under the legal hold %d (%s); lift that first", e.Position, e.Month, hold.ID, hold.Reason)
	}
	if j.inAbsentMonth(e.Position) {
		return refuse("position %d has just left the database with %s; try again", e.Position, e.Month)
	}
	return nil
}

// load fills t with its event, unless that is held or is not the one signed.
func (j *job) load(t *target, e *event.Event) error {
	if t.needsErasing {
		if err := j.checkErasable(e); err != nil {
			return err
		}
	}
	bytes, d, err := j.Trail.Bytes(j.ctx, e)
	if err != nil {
		return err
	}
	t.event, t.bytes, t.kind = e, bytes, d.Kind
	// Erasing an event that was edited would sign the edit.
	if earlier := j.redacted[e.Position]; earlier != nil {
		if leafOfRemains(e, d.Seal) != earlier.Leaf {
			return refuse("position %d is not what its redaction left; run `cairn verify`", e.Position)
		}
		return nil
	}
	if err := j.prove(j.ctx, e, bytes, d.Seal); err != nil {
		return refuse("position %d: %w; run `cairn verify`", e.Position, err)
	}
	return nil
}

// leafOfRemains returns the leaf hash of the row that a redaction leaves, which has no bytes.
func leafOfRemains(remains *event.Event, seal ledger.Seal) ledger.Hash {
	return new(ledger.Hasher).Leaf(remains, sha256.Sum256(nil), seal)
}
