package store

import (
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/sys/jsonspan"
)

// HasJSONB reports whether any row at positions from up to, but not including, to, was stored with --jsonb.
func (r *Reader) HasJSONB(ctx context.Context, from, to int64) (filled bool, err error) {
	columns, err := r.columns(ctx, "audit_event")
	if err != nil || !slices.ContainsFunc(columns, func(c column) bool { return c.name == "event" }) {
		return false, err
	}
	err = r.one(ctx, "select exists (select 1 from audit_event where position >= ? and position < ? and event is not null)", []any{from, to}, &filled)
	return filled, err
}

// EachWrongJSONB visits the positions, from up to but not including to, whose column event
// holds other JSON than their bytes give. Only PostgreSQL has that column. It is NULL for an
// event that was stored without --jsonb, so NULL is never wrong.
func (r *Reader) EachWrongJSONB(ctx context.Context, from, to int64, visit func(position int64)) error {
	filled, err := r.HasJSONB(ctx, from, to)
	if err != nil || !filled {
		return err
	}
	const window = 2048
	for ; from < to; from += window {
		events, err := list(ctx, r.session, eventFields,
			selectEvents+" where position >= ? and position < ? and event is not null", from, min(from+window, to))
		if err != nil {
			return err
		}
		if err := r.compareJSONB(ctx, events, visit); err != nil {
			return err
		}
	}
	return nil
}

// compareJSONB leaves the comparison to PostgreSQL, which alone knows how it rewrites JSON.
func (r *Reader) compareJSONB(ctx context.Context, events []event.Event, visit func(position int64)) error {
	var positions []int64
	var texts []*string
	err := r.EachRowBytes(ctx, events, func(i int, bytes []byte, _ *Delivery, damage error) error {
		if damage != nil {
			return nil //nolint:nilerr // The check of the leaves names the damage.
		}
		var text *string
		if tame := jsonspan.Tame(bytes); tame != nil {
			text = new(string(tame))
		}
		positions = append(positions, events[i].Position)
		texts = append(texts, text)
		return nil
	})
	if err != nil || len(positions) == 0 {
		return err
	}
	var position int64
	return r.each(ctx, `
		select e.position from unnest(cast(? as bigint[]), cast(? as text[])) as want (position, json)
		join audit_event e on e.position = want.position
		where e.event is not null and e.event is distinct from cast(want.json as jsonb) order by 1`,
		[]any{positions, texts}, []any{&position}, func() error { visit(position); return nil })
}
