package store

import (
	"context"

	"cairn/internal/event"
)

// Refusals counts one source's refused credentials, and describes the last.
type Refusals struct {
	Source     string     `json:"-"`
	Count      int64      `json:"count"`
	LastAt     event.Time `json:"last_at"`
	LastReason string     `json:"last_reason"`
	LastPeer   string     `json:"last_peer"`
}

// Plus returns the sum of two counts for one source.
func (r Refusals) Plus(more Refusals) Refusals {
	if more.LastAt >= r.LastAt {
		r, more = more, r
	}
	r.Count += more.Count
	return r
}

const refusalColumns = "source, count, last_at, last_reason, last_peer"

// Refusals returns the count of each source that has one.
func (s session) Refusals(ctx context.Context) (map[string]Refusals, error) {
	all := map[string]Refusals{}
	var r Refusals
	return all, s.each(ctx, "select "+refusalColumns+" from refusal", nil,
		[]any{&r.Source, &r.Count, (*timeField)(&r.LastAt), &r.LastReason, &r.LastPeer},
		func() error { all[r.Source] = r; return nil })
}

// PutRefusals adds or replaces counts.
func (tx *Tx) PutRefusals(ctx context.Context, refusals []Refusals) error {
	return upsert(ctx, tx.session, "refusal", refusalColumns, 1, refusals, func(r Refusals) []any {
		return []any{r.Source, r.Count, r.LastAt, r.LastReason, r.LastPeer}
	})
}
