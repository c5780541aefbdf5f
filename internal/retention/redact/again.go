package redact

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/writer"
)

// EraseAgain redacts the events at positions from up to, but not including, to, that are
// copies of redacted ones. A month that comes back from the archive may hold those, since an
// event that is sent again while its month is away is stored again.
func (e Eraser) EraseCopies(ctx context.Context, from, to int64, by string) (Outcome, error) {
	j, err := e.begin(ctx)
	if err != nil {
		return Outcome{}, err
	}
	markers, err := j.learn(j.state.Redactions)
	if err != nil {
		return Outcome{}, err
	}
	requests, err := j.twins(j.state.Redactions, markers, from, to, by)
	if err != nil || len(requests) == 0 {
		return Outcome{}, err
	}
	return e.Erase(ctx, requests)
}

// learn has the writer drop the events of those redactions, and returns a Marker for each key
// that the trail then has. It returns none if no redaction has marks.
func (j *job) learn(redactions []custody.Redaction) (markers []*custody.Fingerprinter, err error) {
	redactions = slices.DeleteFunc(slices.Clone(redactions), func(r custody.Redaction) bool { return len(r.Fingerprints) == 0 })
	if len(redactions) == 0 {
		return nil, nil
	}
	err = j.Writer.Erase(j.ctx, j.state.Last, func(_ context.Context, trail writer.Erasure) (err error) {
		var keys [][]byte
		for _, r := range redactions {
			keys = append(keys, r.Key)
			trail.Remember(r.From, r.Position, r.Fingerprints)
		}
		markers, _, err = trail.Markers(keys...)
		return err
	})
	return markers, err
}

// twins asks for each stored event at those positions that the writer would have dropped for
// one of the redactions.
func (j *job) twins(redactions []custody.Redaction, markers []*custody.Fingerprinter, from, to int64, by string) (requests []Request, err error) {
	if len(markers) == 0 {
		return nil, nil
	}
	senders, marked := map[event.SenderKey]bool{}, map[senderMark]*custody.Redaction{}
	for i, r := range redactions {
		for _, mark := range r.Fingerprints {
			senders[r.From], marked[senderMark{r.From, string(mark)}] = true, &redactions[i]
		}
	}
	originalOf := func(e *event.Event, bytes []byte) *custody.Redaction {
		for _, marker := range markers {
			if r := marked[senderMark{e.SenderKey(), string(marker.Event(e.DedupeSum))}]; r != nil {
				return r
			}
			// Equal bytes that came before the redaction are another event, which nobody chose to erase.
			r := marked[senderMark{e.SenderKey(), string(marker.Bytes(sha256.Sum256(bytes)))}]
			if r != nil && e.ID == "" && e.ReceivedAt > r.At {
				return r
			}
		}
		return nil
	}
	err = j.eachRun(store.Filter{}, from, to, func(events []event.Event) error {
		events = slices.DeleteFunc(events, func(e event.Event) bool { return !senders[e.SenderKey()] || e.IsRedacted() })
		return j.Trail.EachBytes(j.ctx, events, func(i int, bytes []byte, _ *store.Delivery, _ error) error {
			e := &events[i]
			if r := originalOf(e, bytes); r != nil && r.Position != e.Position {
				reason := fmt.Sprintf("it is a copy of event %d, which %s redacted: %s", r.Position, r.By, r.Reason)
				requests = append(requests, Request{e.Position, by, reason})
			}
			return nil
		})
	})
	return requests, err
}

type senderMark struct {
	sender event.SenderKey
	mark   string
}

// Remember gives marks to the events of a month that were redacted under format 1. Only their
// rows keep those from being stored again, and the rows are about to leave the database.
func (e Eraser) FingerprintFormat1(ctx context.Context, state *custody.State, m custody.Month) error {
	var rows []*event.Event
	for _, r := range state.Redactions {
		if !r.OfFormat1() || !m.Contains(r.Position) {
			continue
		}
		row, err := e.Trail.Event(ctx, r.Position)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		_, d, err := e.Trail.Bytes(ctx, row)
		if errors.Is(err, store.ErrNoDelivery) {
			continue
		} else if err != nil {
			return err
		}
		if leafOfHole(row, d.Seal) == r.Leaf && row.Source != event.Own {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return e.Writer.Erase(ctx, state.Last, func(_ context.Context, trail writer.Erasure) error {
		markers, _, err := trail.Markers()
		if err != nil {
			return err
		}
		for _, row := range rows {
			trail.Remember(row.SenderKey(), row.Position, markers[0].Fingerprints(row, nil))
		}
		return nil
	})
}
