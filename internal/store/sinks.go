package store

import (
	"context"

	"cairn/internal/event"
)

// A Sink is what all instances share about one configured sink.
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

var sinkTable = table[Sink]{
	sideTable: sideTable{
		name: "sink", primary: 1,
		columns: "name, next_position, holder, held_until, last_success_at, last_error, last_error_at, summarised_at",
	},
	fields: func(k *Sink) []any {
		return []any{
			&k.Name, &k.Next, &k.Holder, (*timeField)(&k.HeldUntil),
			(*timeField)(&k.LastSuccessAt), &k.LastError, (*timeField)(&k.LastErrorAt), (*timeField)(&k.SummarisedAt),
		}
	},
	values: func(k Sink) []any {
		return []any{k.Name, k.Next, k.Holder, orNull(k.HeldUntil), orNull(k.LastSuccessAt), k.LastError, orNull(k.LastErrorAt), orNull(k.SummarisedAt)}
	},
}

// Sinks returns every sink that was ever configured, by name.
func (c checkedRows) Sinks(ctx context.Context) (map[string]Sink, error) {
	rows, err := sinkTable.read(ctx, c, sinkTable.everyRow("name"))
	byName := map[string]Sink{}
	for _, sink := range rows {
		byName[sink.Name] = sink
	}
	return byName, err
}

// PutSink adds or replaces a sink.
func (tx *Tx) PutSink(ctx context.Context, sink Sink) error {
	return sinkTable.put(ctx, tx, []Sink{sink})
}
