package store

import (
	"context"
	"errors"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/rowindex"
)

// An auditResult is the result of comparing every row of the side tables with the index.
type auditResult struct {
	// sound holds the entries of the rows that are intact, and of those that are unvouched.
	sound []rowindex.Entry
	// tampered holds the primary keys of the rows that were changed or added, by table.
	tampered map[string][][]any
	// lost holds the hashes that the changed and the deleted rows should have, by key.
	lost map[string]ledger.Hash
}

// audit checks every row, and adds what it finds to x's mismatches. It uses no cache, so it
// also finds damage to the index itself. It holds the keys and hashes of all rows, but not their values.
func (x *indexedSession) audit(ctx context.Context) (*auditResult, error) {
	index, pages, err := x.index.Reread()
	if err != nil {
		return nil, err
	}
	s := &auditResult{tampered: map[string][][]any{}, lost: map[string]ledger.Hash{}}
	fresh := &indexedSession{session: x.session, index: index, mismatches: x.mismatches, auditing: true}
	for _, t := range sideTables {
		if err := s.addTable(ctx, fresh, t); err != nil {
			return nil, err
		}
	}
	if index.Incomplete() {
		return s, nil // The children of a damaged page would look like pages that someone added.
	}
	var page int64
	return s, x.each(ctx, "select page from row_index", nil, []any{&page}, func() error {
		if page != statementPage && !pages[page] {
			x.mismatches.add(sideTable{name: indexTable}.key(page), event.RowAdded)
		}
		return nil
	})
}

func (s *auditResult) addTable(ctx context.Context, x *indexedSession, t sideTable) error {
	c, err := x.compareWith([]rowindex.Range{t.under()})
	if err != nil {
		return err
	}
	err = x.eachRow(ctx, t, sqlQuery{text: t.selectAll()}, func(values []any, _ func(...any) error) {
		e := t.entry(values)
		how := c.check(e)
		if how == event.RowIntact || how == event.RowUnvouched {
			s.sound = append(s.sound, e)
			return
		}
		s.tampered[t.name] = append(s.tampered[t.name], slices.Clone(values[:t.primary]))
		if how == event.RowChanged {
			s.lost[e.Key] = c.expected[e.Key]
		}
	})
	for _, key := range c.finish() {
		s.lost[key] = c.expected[key]
	}
	return err
}

// Audit compares every row of the side tables with the index that key signed, as of one
// instant. If there is no such index, the only mismatch is LostIndex.
func (r *Reader) Audit(ctx context.Context, key ledger.Verifier) (found []event.Mismatch, err error) {
	err = r.InTransaction(ctx, func(r *Reader) error {
		x, err := r.storedIndex(ctx, key, nil)
		if err != nil {
			return err
		}
		_, err = x.audit(ctx)
		found = x.mismatches.sorted()
		return err
	})
	if errors.Is(err, ErrNoIndex) {
		return []event.Mismatch{event.LostIndex}, nil
	}
	return found, err
}

// Audit compares every row of the side tables with the index. What it finds is among the
// transaction's Mismatches from then on.
func (tx *Tx) Audit(ctx context.Context) error {
	_, err := tx.indexed.audit(ctx)
	return err
}

// EverIndexed reports whether the database shows that its rows have had an index: it holds
// a part of one, a segment, or an event of a type that format 1 never wrote.
func (s session) EverIndexed(ctx context.Context) (ever bool, err error) {
	err = s.one(ctx, "select exists (select 1 from row_index) or exists (select 1 from segment)", nil, &ever)
	if err != nil || ever {
		return ever, err
	}
	err = s.one(ctx, "select exists (select 1 from audit_event where sender = ? and source = ? and type in (?, ?, ?))",
		[]any{event.Own, event.Own, AdoptedType, SealedType, "server.started"}, &ever)
	return ever, err
}

// AdoptedType is the type of the event which says that rows were indexed as they were found.
const AdoptedType = "rows.adopted"
