package store

import (
	"context"

	"cairn/internal/event"
)

// A StateKey names one value that a checker keeps for a sender.
type StateKey struct {
	event.SenderKey
	Key string
}

// A State is a row of the checker_state table.
type State struct {
	StateKey
	Value []byte
}

const stateColumns = "source, sender, key, value"

func stateFields(s *State) []any { return []any{&s.Source, &s.Sender, &s.Key, &s.Value} }

func stateKeyValues(k StateKey) []any { return []any{k.Source, k.Sender, k.Key} }

// States returns those of the values that exist.
func (s session) States(ctx context.Context, keys []StateKey) ([]State, error) {
	return lookup(ctx, s, "checker_state", stateColumns, " and key = wanted.column3", keys, stateKeyValues, stateFields)
}

// AllStates returns every value that is kept for a sender.
func (s session) AllStates(ctx context.Context, sender event.SenderKey) ([]State, error) {
	return lookup(ctx, s, "checker_state", stateColumns, "", []event.SenderKey{sender}, senderKeyValues, stateFields)
}

// PutStates stores values, and deletes those that are empty.
func (tx *Tx) PutStates(ctx context.Context, states []State) error {
	var kept []State
	var gone []StateKey
	for _, s := range states {
		if len(s.Value) == 0 {
			gone = append(gone, s.StateKey)
		} else {
			kept = append(kept, s)
		}
	}
	err := inBatches(gone, stateKeyValues, func(marks string, args []any) error {
		return tx.exec(ctx, "delete from checker_state where (source, sender, key) in "+
			"(select column1, column2, column3 from (values "+marks+") as gone)", args...)
	})
	if err != nil {
		return err
	}
	return upsert(ctx, tx.session, "checker_state", stateColumns, 3, kept, func(s State) []any {
		return append(stateKeyValues(s.StateKey), s.Value)
	})
}
