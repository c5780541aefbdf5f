package writer

import (
	"context"
	"encoding/json"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/store"
)

// A commit may overwrite a row that was tampered with, and so remove the only trace of that.
// The same commit therefore records it, in a damage finding about store.TablesSubject. That
// finding stays open, and `cairn verify` fails, until a person acknowledges it.

// tableFinding returns the live finding about the tables as this round has left it, or the
// zero Finding.
func (r *round) tableFinding() (f event.Finding, damage event.TableDamage, err error) {
	stored, err := r.tx.LiveFindings(r.ctx, []event.SenderKey{store.TablesSubject})
	if err != nil {
		return f, damage, err
	}
	current := map[int64]event.Finding{}
	for _, each := range stored {
		current[each.ID] = each
	}
	for id, changed := range r.findings {
		current[id] = *changed
	}
	for _, each := range current {
		if each.SenderKey == store.TablesSubject && each.State != event.Resolved && each.ID >= f.ID {
			f = each
		}
	}
	if f.State != "" {
		// Evidence that cannot be read, as after an adoption, lists nothing.
		_ = json.Unmarshal(f.Evidence, &damage)
	}
	return f, damage, nil
}

// recordMismatches adds to the finding the mismatches that this round's reads have met. It
// reports whether the finding changed.
func (r *round) recordMismatches() (grew bool, err error) {
	if len(r.tx.Mismatches()) == 0 {
		return false, nil
	}
	f, damage, err := r.tableFinding()
	if err != nil {
		return false, err
	}
	opened := f.ID
	if f.State == "" {
		opened = r.next()
	}
	r.markLostStates(opened)
	added := damage.Add(r.tx.Mismatches())
	if !added && f.State == event.Open {
		return false, nil
	}
	report := source.Report{Kind: event.KindDamage, Fact: damage, Worse: true}
	return true, r.settle(subject{store.TablesSubject, event.KindDamage}, f, report)
}

// stateLostKey holds the position at which a sender's state was last found damaged.
const stateLostKey = "state-lost"

// markLostStates marks each sender whose state was found damaged, once for the damage finding
// that has the id opened.
func (r *round) markLostStates(opened int64) {
	for _, sender := range r.tx.MismatchedSenders() {
		state := r.states.of(sender)
		if check.Load[int64](state, stateLostKey) < opened {
			check.Save(state, stateLostKey, r.next())
		}
	}
}

// outlivedItsState reports whether the state that f came from has since been lost. A checker
// that starts afresh knows of no gap, and must not take that for the gap's end. Such a
// finding is left to a person. A silence needs no state: any delivery ends it.
func (r *round) outlivedItsState(f event.Finding) bool {
	return f.Kind != event.KindSilent && f.ID < check.Load[int64](r.states.of(f.SenderKey), stateLostKey)
}

// ReportMismatches makes sure that the finding about the tables covers what an audit has
// found. The audit may be out of date, so anything new is checked again under the lock.
func (w *Writer) ReportMismatches(ctx context.Context, found []event.Mismatch) error {
	if len(found) == 0 {
		return nil
	}
	return w.do(ctx, func(r *round) error {
		_, damage, err := r.tableFinding()
		if err != nil {
			return err
		}
		if grew := damage.Add(found); !grew {
			return nil
		}
		return r.tx.Audit(r.ctx)
	})
}

// repairTables is what acknowledging the finding about the tables does. It refuses if there
// is damage that the finding did not show.
func (r *round) repairTables(a Acknowledgement) (refusal, err error) {
	if err := r.tx.Audit(r.ctx); err != nil {
		return nil, err
	}
	grew, err := r.recordMismatches()
	if err != nil {
		return nil, err
	}
	f, _, err := r.tableFinding()
	if err != nil {
		return nil, err
	}
	if grew || f.ID != a.Finding {
		return ErrFindingChanged, nil
	}

	adopting := slices.Contains(r.tx.Mismatches(), event.LostIndex)
	f.State, f.AcknowledgedBy, f.Note = event.Acknowledged, a.By, a.Note
	if err := r.change(f, "acknowledged", a.By); err != nil {
		return nil, err
	}
	f.State = event.Resolved
	if err := r.change(f, "resolved", ""); err != nil {
		return nil, err
	}
	rows, err := r.tx.Repair(r.ctx, r.eachFindingChange)
	if err != nil {
		return nil, err
	}
	if err := r.resolveOlderTableFindings(f.ID); err != nil || !adopting {
		return nil, err
	}
	if err := r.keepBehindClock(); err != nil {
		return nil, err
	}
	return nil, r.recordAdoption(adoption{Rows: rows, By: a.By})
}

// resolveOlderTableFindings closes those that a repair has brought back. Their rows were
// themselves tampered with, which is how a newer one came to be opened.
func (r *round) resolveOlderTableFindings(newest int64) error {
	stored, err := r.tx.LiveFindings(r.ctx, []event.SenderKey{store.TablesSubject})
	if err != nil {
		return err
	}
	for _, f := range stored {
		if f.ID == newest {
			continue
		}
		f.State = event.Resolved
		if err := r.change(f, "resolved", ""); err != nil {
			return err
		}
	}
	return nil
}
