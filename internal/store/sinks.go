package store

import (
	"context"

	"cairn/internal/event"
)

// A Sink is what all instances share about a way out.
type Sink struct {
	Name string
	// Next is the cursor: every match before it has been delivered.
	Next int64
	// Holder is the only process that may send, until HeldUntil.
	Holder    string
	HeldUntil event.Time

	LastSuccessAt event.Time
	LastError     string
	LastErrorAt   event.Time
	// SummarisedAt is zero while a summary has been asked for.
	SummarisedAt event.Time
}

const sinkColumns = "name, next_position, holder, held_until, last_success_at, last_error, last_error_at, summarised_at"

// Sinks returns every sink that was ever configured, by name.
func (s session) Sinks(ctx context.Context) (map[string]Sink, error) {
	all := map[string]Sink{}
	var k Sink
	return all, s.each(ctx, "select "+sinkColumns+" from sink", nil, []any{
		&k.Name, &k.Next, &k.Holder, (*timeField)(&k.HeldUntil),
		(*timeField)(&k.LastSuccessAt), &k.LastError, (*timeField)(&k.LastErrorAt), (*timeField)(&k.SummarisedAt),
	}, func() error { all[k.Name] = k; return nil })
}

// PutSink adds or replaces a sink.
func (tx *Tx) PutSink(ctx context.Context, sink Sink) error {
	return upsert(ctx, tx.session, "sink", sinkColumns, 1, []Sink{sink}, func(k Sink) []any {
		return []any{k.Name, k.Next, k.Holder, orNull(k.HeldUntil), orNull(k.LastSuccessAt), k.LastError, orNull(k.LastErrorAt), orNull(k.SummarisedAt)}
	})
}
