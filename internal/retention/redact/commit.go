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

	err := j.Writer.Erase(j.ctx, j.state.Last, func(ctx context.Context, trail writer.Erasure) error {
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
		for _, t := range targets {
			recordPositions[t] = trail.Moment().End
			record, err := j.eraseRow(ctx, trail, t, seals[t.event.Delivery])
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

// eraseRow replaces t's row with one that keeps only its source, sender and times, and returns
// the record of that redaction. If the row was replaced before, and only a late copy is being
// erased, it returns the existing record.
func (j *job) eraseRow(ctx context.Context, trail writer.Erasure, t *target, seal ledger.Seal) (custody.Redaction, error) {
	e, now := t.event, trail.Moment()
	if earlier := j.redacted[t.Position]; earlier != nil && !earlier.OfFormat1() {
		return *earlier, nil
	}
	record := custody.Redaction{Position: e.Position, By: event.Bound(t.By), Reason: event.Clean(t.Reason), At: now.Now, From: e.SenderKey()}
	remains := &event.Event{
		Position: e.Position, Source: e.Source, Sender: e.Sender, Type: event.Redacted,
		Text:       words.RedactedText(record.By, now.End),
		OccurredAt: e.OccurredAt, ReceivedAt: e.ReceivedAt, Month: e.Month, Delivery: e.Delivery, Span: event.Span{Start: e.Span.Start},
	}
	if e.IsRedacted() {
		remains.Text = e.Text
	}
	record.Leaf = leafOfRemains(remains, seal)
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
	return record, trail.Tx.Erase(ctx, e, remains)
}
