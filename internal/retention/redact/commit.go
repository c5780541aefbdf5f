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
	recordPositions := map[*target]int64{}
	deliveries := map[int64][]custody.Rewritten{}
	seals := map[int64]ledger.Seal{}
	for _, rw := range rewrites {
		seals[rw.Position] = rw.Seal
		for _, position := range rw.erased {
			deliveries[position] = append(deliveries[position], custody.Rewritten{Position: rw.Position, Hash: rw.hash})
		}
	}
	targets = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return deliveries[t.Position] == nil })
	for _, t := range targets {
		// A hold may have been placed, or a month may have left, since the job began.
		if err := j.checkErasable(t.event); err != nil {
			return err
		}
	}

	remains := map[int64]*event.Event{}
	var pending []custody.Redaction
	for _, t := range targets {
		left := j.remainsOf(t)
		remains[t.Position] = left
		pending = append(pending, custody.Redaction{Position: t.Position, Leaf: j.leafOf(t, left, seals), Deliveries: deliveries[t.Position]})
	}
	err := j.withNewSegments(edits{remains: remains, rewrites: rewrites, pending: pending}, func(ctx context.Context, trail writer.Erasure) error {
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
		for i, t := range targets {
			recordPositions[t] = trail.Moment().End
			record, err := j.eraseRow(ctx, trail, t, remains[t.Position], pending[i].Leaf)
			if err != nil {
				return err
			}
			record.Deliveries = deliveries[t.Position]
			summary := event.RedactionSummary{Position: t.Position, From: t.event.SenderKey(), Reason: t.Reason}
			err = trail.Moment().Record(event.Event{
				Type: custody.Redacted, Actor: t.By, Target: fmt.Sprint(t.Position),
				Text: words.Redaction(summary),
			}, record)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, t := range targets {
		if t.result.Record == 0 {
			t.result.Record = recordPositions[t]
		}
		t.result.Deliveries += len(deliveries[t.Position])
	}
	return j.reloadSigned()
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

// eraseRow replaces t's row, if it still has one, and returns the record of that redaction. If
// only a late copy is being erased, it returns the existing record.
func (j *job) eraseRow(ctx context.Context, trail writer.Erasure, t *target, remains *event.Event, leaf ledger.Hash) (custody.Redaction, error) {
	if earlier := j.erasedBefore(t); earlier != nil {
		return *earlier, nil
	}
	e := t.event
	record := custody.Redaction{
		Position: e.Position, By: event.Bound(t.By), Reason: event.Clean(t.Reason), At: trail.Moment().Now, From: e.SenderKey(), Leaf: leaf,
	}
	if t.quoting {
		record.Was, record.Finding = e.Type, t.finding
	}
	if t.finding != nil {
		if err := trail.Reword(*t.finding); err != nil {
			return record, err
		}
	}
	if e.Source != event.Own {
		fingerprinters, key, err := trail.Markers()
		if err != nil {
			return record, err
		}
		current := fingerprinters[0]
		record.Fingerprints = current.Fingerprints(e, t.bytes)
		record.Key = key
		record.KeyName = current.Name()
		trail.Remember(record.From, e.Position, record.Fingerprints)
	}
	return record, trail.Tx.Erase(ctx, remains)
}
