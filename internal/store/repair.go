package store

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

// FindingChanges visits the bytes of every event that changed a finding.
type FindingChanges func(visit func(bytes []byte)) error

// Repair makes the side tables and their index agree again. A row that is known not to be
// Cairn's is deleted, and never believed. A row that the index can say nothing about is
// adopted as it is. What was lost is put back as far as it can be. It returns the number
// of rows that are left.
func (tx *Tx) Repair(ctx context.Context, changes FindingChanges) (rows int, err error) {
	s, err := tx.indexed.audit(ctx)
	if err != nil {
		return 0, err
	}
	for _, t := range sideTables {
		if err := tx.deleteRows(ctx, t, s.tampered[t.name]); err != nil {
			return 0, err
		}
	}
	if err := tx.StartIndex(ctx, false); err != nil {
		return 0, err
	}
	tx.indexed.index.Put(s.sound)
	tx.compactIndex = true
	if err := tx.restoreSegments(ctx, s.lost); err != nil {
		return 0, err
	}
	if err := tx.restoreFindings(ctx, s.lost, changes); err != nil {
		return 0, err
	}
	return len(s.sound), tx.restoreSenders(ctx, s.lost)
}

// pathsIn returns the paths of those lost keys that belong to t.
func pathsIn(t sideTable, lost map[string]ledger.Hash) (paths [][]string) {
	for key := range lost {
		if path, ours := strings.CutPrefix(key, t.key()); ours {
			paths = append(paths, strings.Split(strings.TrimSuffix(path, keySeparator), keySeparator))
		}
	}
	return paths
}

// restoreSenders lists the lost senders again, as ones of which nothing is known.
func (tx *Tx) restoreSenders(ctx context.Context, lost map[string]ledger.Hash) error {
	var senders []*Sender
	for _, path := range pathsIn(senderTable.sideTable, lost) {
		key := event.SenderKey{Source: path[0], Sender: path[1]}
		senders = append(senders, &Sender{SenderKey: key, FirstSeenAt: tx.Now, HighestOrder: UnknownOrder})
	}
	return tx.PutSenders(ctx, senders)
}

// UnknownOrder is the HighestOrder of a sender whose row was lost. Each of its events is
// then looked up, so none is stored twice.
const UnknownOrder = math.MaxInt64

// restoreFindings puts lost findings back from the events that last changed them. The events
// need no check against the ledger: a finding is restored only if it has the hash in the index.
func (tx *Tx) restoreFindings(ctx context.Context, lost map[string]ledger.Hash, changes FindingChanges) error {
	if len(pathsIn(findingTable.sideTable, lost)) == 0 {
		return nil
	}
	restored := map[int64]*event.Finding{}
	err := changes(func(bytes []byte) {
		var f event.Finding
		if json.Unmarshal(bytes, &f) == nil {
			entry := findingTable.entry(findingTable.values(f))
			if lost[entry.Key] == entry.Hash {
				restored[f.ID] = &f
			}
		}
	})
	if err != nil {
		return err
	}
	return tx.PutFindings(ctx, slices.Collect(maps.Values(restored)))
}
