package redact

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/custody"
	"cairn/internal/words"
	"cairn/internal/writer"
)

// commit stores the rewrites, erases the rows of the targets that are in them, and signs a
// record of each, all at once. before, if it is not nil, runs first in the same commit.
func (j *job) commit(targets []*target, rewrites []rewrite, before func(writer.Erasure) error) error {
	deliveries := map[int64][]custody.Rewritten{}
	seals := map[int64]ledger.Seal{}
	for _, rw := range rewrites {
		seals[rw.Position] = rw.Seal
		for t := range rw.erased {
			deliveries[t.Position] = append(deliveries[t.Position], custody.Rewritten{Position: rw.Position, Hash: rw.hash})
		}
	}
	targets = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return deliveries[t.Position] == nil })
	for _, t := range targets {
		// A hold may have been placed, or a month may have left, since the job began.
		j.checkErasable(t)
	}
	if err := firstRefusal(targets); err != nil {
		return err
	}

	remains := map[int64]*event.Event{}
	var pending []custody.Redaction
	for _, t := range targets {
		left := j.remainsOf(t)
		remains[t.Position] = left
		pending = append(pending, custody.Redaction{Position: t.Position, Leaf: j.leafOf(t, left, seals), Deliveries: deliveries[t.Position]})
	}
	changes := edits{remains: remains, rewrites: rewrites, pending: pending}
	files, err := j.rewriteFiles(changes)
	if err != nil {
		return err
	}
	// The records are side by side, from the position firstRecord on.
	var records []custody.Redaction
	var firstRecord int64
	err = j.withNewSegments(changes, func(ctx context.Context, trail writer.Erasure) (err error) {
		if before != nil {
			if err := before(trail); err != nil {
				return err
			}
		}
		for i := range rewrites {
			if err := trail.Tx.Rewrite(ctx, &rewrites[i].Delivery); err != nil {
				return err
			}
		}
		records, err = j.eraseRows(ctx, trail, targets, changes)
		if err != nil {
			return err
		}
		firstRecord = trail.Moment().End
		for i, t := range targets {
			if i == 0 {
				records[i].Files = files
			}
			summary := event.RedactionSummary{Position: t.Position, From: t.from, Reason: t.Reason}
			if err := record(trail, t.By, summary, records[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, t := range targets {
		if t.result.Record == 0 {
			t.result.Record = firstRecord + int64(i)
		}
		t.result.Deliveries += len(deliveries[t.Position])
	}
	j.filesRewritten += len(files)
	if before != nil {
		return j.reloadSigned() // It may have recorded a custody event of its own.
	}
	return j.addSigned(firstRecord, records)
}

// record adds the event that signs a redaction.
func record(trail writer.Erasure, by string, summary event.RedactionSummary, r custody.Redaction) error {
	return trail.Moment().Record(event.Event{Type: custody.Redacted, Actor: by, Target: fmt.Sprint(r.Position), Text: words.Redaction(summary)}, r)
}

// erasedBefore returns the record of t's redaction if only a late copy of it is being erased.
func (j *job) erasedBefore(t *target) *custody.Redaction {
	if earlier := j.redacted[t.Position]; earlier != nil && !earlier.OfFormat1() {
		return earlier
	}
	return nil
}

// remainsOf returns what stands in t's place, which keeps only its source, sender and times. It
// returns nil if that stands there already.
func (j *job) remainsOf(t *target) *event.Event {
	if j.erasedBefore(t) != nil {
		return nil
	}
	e := t.event
	remains := &event.Event{
		Position: e.Position, Source: e.Source, Sender: e.Sender, Type: event.Redacted, Text: words.RedactedText(event.Bound(t.By)),
		OccurredAt: e.OccurredAt, ReceivedAt: e.ReceivedAt, Month: e.Month, Delivery: e.Delivery, Span: event.Span{Start: e.Span.Start},
	}
	if e.IsRedacted() {
		remains.Text = e.Text
	}
	return remains
}

// leafOf returns the hash that t has after the commit. seals are those of the rewritten deliveries.
func (j *job) leafOf(t *target, remains *event.Event, seals map[int64]ledger.Seal) ledger.Hash {
	if earlier := j.erasedBefore(t); earlier != nil {
		return earlier.Leaf
	}
	return leafOfRemains(remains, seals[t.event.Delivery])
}

// eraseRows replaces the targets' rows, where they still have them, and returns the record of each
// redaction. Where only a late copy is being erased, that is the existing record.
func (j *job) eraseRows(ctx context.Context, trail writer.Erasure, targets []*target, changes edits) ([]custody.Redaction, error) {
	fingerprinter, key, err := fingerprinterFor(trail, targets)
	if err != nil {
		return nil, err
	}
	records := slices.Clone(changes.pending)
	var remains []*event.Event
	for i, t := range targets {
		r := &records[i]
		if earlier := j.erasedBefore(t); earlier != nil {
			*r = *earlier
			r.Deliveries = changes.pending[i].Deliveries
			continue
		}
		r.By, r.Reason, r.At, r.From = event.Bound(t.By), event.Clean(t.Reason), trail.Moment().Now, t.from
		if t.quoting {
			r.Was, r.Finding = t.event.Type, t.finding
		}
		if t.finding != nil {
			if err := trail.Reword(*t.finding); err != nil {
				return nil, err
			}
		}
		if t.from.Source != event.Own {
			r.Fingerprints, r.Key, r.KeyName = fingerprinter.Fingerprints(t.event, t.bytes), key, fingerprinter.Name()
		}
		remains = append(remains, changes.remains[t.Position])
	}
	trail.Remember(records)
	return records, trail.Tx.Erase(ctx, remains)
}

// fingerprinterFor returns the Fingerprinter of the trail's present key, and that key wrapped.
// Cairn's own events are never sent again, so it makes no key for those alone.
func fingerprinterFor(trail writer.Erasure, targets []*target) (*custody.Fingerprinter, []byte, error) {
	if !slices.ContainsFunc(targets, func(t *target) bool { return t.from.Source != event.Own }) {
		return nil, nil, nil
	}
	fingerprinters, key, err := trail.Markers()
	if err != nil {
		return nil, nil, err
	}
	return fingerprinters[0], key, nil
}
