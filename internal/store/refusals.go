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

var refusalTable = table[Refusals]{
	sideTable: sideTable{name: "refusal", columns: "source, count, last_at, last_reason, last_peer", primary: 1},
	fields: func(r *Refusals) []any {
		return []any{&r.Source, &r.Count, (*timeField)(&r.LastAt), &r.LastReason, &r.LastPeer}
	},
	values: func(r Refusals) []any { return []any{r.Source, r.Count, r.LastAt, r.LastReason, r.LastPeer} },
}

// Refusals returns the count of each source that has one.
func (c checkedRows) Refusals(ctx context.Context) (map[string]Refusals, error) {
	rows, err := refusalTable.read(ctx, c, refusalTable.everyRow("source"))
	bySource := map[string]Refusals{}
	for _, r := range rows {
		bySource[r.Source] = r
	}
	return bySource, err
}

// PutRefusals adds or replaces counts.
func (tx *Tx) PutRefusals(ctx context.Context, refusals []Refusals) error {
	return refusalTable.put(ctx, tx, refusals)
}
