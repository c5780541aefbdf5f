package retention

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/trail"
	"cairn/internal/verify"
	"cairn/internal/words"
	"cairn/internal/writer"
)

// A Reader is the part of the store that a Keeper reads. Besides planning, a Keeper verifies
// the trail and redacts copies of events, and redact.Reader covers both.
type Reader interface {
	PlanReader
	redact.Reader
}

// A Keeper carries a Policy out. Its Writer has the role that owns the tables, and its
// Trail reads the same database, never a replica.
type Keeper struct {
	Policy
	Writer *trail.Writer
	Trail  Reader
	// By is who asked, or empty for the server's schedule.
	By string
	// JSONB makes Restore fill PostgreSQL's jsonb column.
	JSONB bool
}

// With calls use with a Keeper of the trail at l.
func With(ctx context.Context, l trail.Location, p Policy, use func(Keeper) error) error {
	return l.WithOwner(ctx, func(w *trail.Writer, reader *segment.Reader) error {
		return use(Keeper{Policy: p, Writer: w, Trail: reader, JSONB: l.JSONB})
	})
}

// Apply takes every step that is due, and returns those that it took. It is safe to stop it
// at any point. A month's rows are removed only after the event that records their removal
// is stored, and the next Apply removes any that remain.
func (k Keeper) Apply(ctx context.Context) (taken []Step, err error) {
	var unfinished error
	err = k.Writer.Store.WithRetentionLock(ctx, func() error {
		now, err := k.databaseTime(ctx)
		if err != nil {
			return err
		}
		if err := k.Remember(ctx, k.Writer.Writer); err != nil {
			return err
		}
		p, err := newPlanner(ctx, k.Trail, k.Policy, now)
		if err != nil {
			return err
		}
		if len(p.state.Removed) > 0 || len(p.state.Expiries) > 0 {
			// A segment that cannot lose its sources must not keep its month from being dropped.
			err := k.finishInterrupted(ctx)
			if errors.Is(err, segment.ErrDamaged) {
				unfinished = err
			} else if err != nil {
				return err
			}
		}
		// This plan, made from unverified tables, decides only which months are worth verifying.
		steps, err := p.plan(ctx, k.Trail)
		if err != nil {
			return err
		}
		due := map[event.Month]bool{}
		for _, step := range steps {
			if step.Action != Keep {
				due[step.Month] = true
			}
		}
		if len(due) == 0 {
			return nil
		}
		taken, err = k.verifyAndRemove(ctx, p, due)
		return err
	})
	return taken, errors.Join(unfinished, err)
}

// databaseTime returns the time that the writer would give to an event now.
func (k Keeper) databaseTime(ctx context.Context) (now event.Time, err error) {
	err = k.Writer.Amend(ctx, func(_ context.Context, _ *store.Tx, m writer.Moment) error {
		now = m.Now
		return nil
	})
	return now, err
}

func (k Keeper) verifyOptions() verify.Options {
	return verify.Options{Trail: k.Trail, Key: k.Writer.Key}
}

// finishInterrupted removes the rows and files that an earlier Apply or Restore left behind.
func (k Keeper) finishInterrupted(ctx context.Context) error {
	state, err := verify.Custody(ctx, k.verifyOptions())
	if err != nil {
		return err
	}
	for _, m := range state.Removed {
		finish := k.purge
		if !m.Absent() {
			finish = k.tidy
		}
		if err := finish(ctx, m); err != nil {
			return err
		}
	}
	return k.purgeExpired(ctx, state)
}

// verifyAndRemove verifies the months that are due, and then takes their steps. Of the other
// months' segments it checks only Cairn's own events, which a retention event sums up.
//
// It decides from what verify has proven, because the tables could have been edited. A retention
// event would sign such an edit, and a dropped month can never be examined again.
func (k Keeper) verifyAndRemove(ctx context.Context, p *planner, due map[event.Month]bool) (taken []Step, err error) {
	options := k.verifyOptions()
	options.Skim = func(s *store.Segment) bool { return !due[s.Month] }
	report, err := verify.Run(ctx, options)
	if err != nil {
		return nil, err
	}
	if !report.OK() {
		return nil, fmt.Errorf("no month leaves a trail that does not verify (%s); run `cairn verify`", words.Failure(report.Failures()[0]))
	}
	p.state = &report.Custody
	if err := p.useProvenSizes(ctx, k.Trail, report.Months); err != nil {
		return nil, err
	}
	var errs []error
	for _, m := range provenMonths(report) {
		if !due[m.Month] {
			continue
		}
		step := p.step(m)
		if steps := p.sourcesDue(m); len(steps) == len(p.sizes[m.Month].all()) && len(steps) > 0 {
			step.Action, step.Why = Drop, steps[0].Why // Nothing would be left of the month.
		} else if len(steps) > 0 {
			m, err = k.dropSources(ctx, p.state, m, steps, report.Damage)
			if err != nil {
				errs = append(errs, fmt.Errorf("dropping sources from %s: %w", m.Month, err))
				continue
			}
			taken = append(taken, steps...)
			if err := k.purgeSources(ctx, p.state, m); err != nil {
				errs = append(errs, err)
				continue
			}
		}
		if step.Action == Keep {
			continue
		}
		m.Files = nil
		m.RestoredUntil = 0
		if step.Action == ToArchive {
			m, err = k.archive(ctx, p.state, m, report.Damage)
			if err != nil {
				errs = append(errs, fmt.Errorf("archiving %s: %w", m.Month, err))
				continue
			}
		}
		if err := k.recordRemoval(ctx, p.state, m); err != nil {
			errs = append(errs, err)
			break
		}
		taken = append(taken, step)
		errs = append(errs, k.purge(ctx, m))
	}
	return taken, errors.Join(errs...)
}

// provenMonths returns every month that has had events, oldest first.
func provenMonths(report *verify.Report) []custody.Month {
	months := slices.Clone(report.Custody.Removed)
	for _, m := range report.Months {
		if report.Custody.Month(m.Month) == nil {
			months = append(months, m)
		}
	}
	slices.SortFunc(months, func(a, b custody.Month) int { return cmp.Compare(a.Month, b.Month) })
	return months
}

// archive returns a month with the files that it has written from the database. known is the
// damage that verify has found there.
func (k Keeper) archive(ctx context.Context, state *custody.State, m custody.Month, known []event.Damage) (custody.Month, error) {
	if damage := damageIn(m, known); damage != nil {
		return m, fmt.Errorf("its files could never verify (%s), so it stays in the database until it is mended or dropped", words.Damage(*damage))
	}
	return k.writeFiles(ctx, m, state.Expiries.Without(k.Trail), k.verifyOptions())
}

// damageIn returns the first of the damage that reaches into a month, or nil.
func damageIn(m custody.Month, known []event.Damage) *event.Damage {
	for _, damage := range known {
		if damage.First <= m.Last && m.First <= damage.Last {
			return &damage
		}
	}
	return nil
}

// writeFiles returns a month with new files. It succeeds only once it has read them back and
// verified every event in them.
func (k Keeper) writeFiles(ctx context.Context, m custody.Month, from store.EventSource, check verify.Options) (_ custody.Month, err error) {
	m.Files, err = k.Archive.Write(ctx, k.Writer.Key.Trail(), m, from)
	if err != nil {
		return m, err
	}
	err = k.Archive.Read(ctx, m, func(events store.EventSource) error { return verifyMonth(ctx, check, m, events) })
	if err != nil {
		return m, err
	}
	m.Sources, err = k.Archive.Sizes(ctx, m.Files)
	return m, err
}

// verifyMonth checks a month's events against the ledger.
func verifyMonth(ctx context.Context, check verify.Options, m custody.Month, events store.EventSource) error {
	report, err := verify.Range(ctx, check, events, m.First, m.Last+1)
	if err != nil {
		return err
	}
	if !report.OK() {
		return fmt.Errorf("its events do not verify: %s", words.Failure(report.Failures()[0]))
	}
	return nil
}

// recordRemoval stores the retention event for a month, and brings state up to date. The month
// is recorded as archived if it has files, and as dropped otherwise.
func (k Keeper) recordRemoval(ctx context.Context, state *custody.State, m custody.Month) error {
	if err := k.eraser().FingerprintFormat1(ctx, state, m); err != nil {
		return err
	}
	removal := event.MonthRemoval{Month: m.Month, First: m.First, Last: m.Last, Archived: m.Files != nil}
	record := event.Event{Type: m.RemovalType(), Actor: k.By, Target: m.Month.String(), Text: words.MonthRemoval(removal)}
	kept, forgotten := splitFindings(state.Findings, m)

	var next custody.State
	err := k.Writer.AmendAfter(ctx, state.Last, func(ctx context.Context, tx *store.Tx, now writer.Moment) error {
		m.RemovedAt = now.Now
		next = *state
		next.PutMonth(m)
		next.Last = now.End
		next.Findings = kept
		if err := tx.ForgetFindings(ctx, forgotten); err != nil {
			return err
		}
		if m.Files == nil && len(state.Expiries) > 0 {
			if err := tx.ForgetDroppedPositions(ctx, m.Month); err != nil {
				return err
			}
		}
		return now.Record(record, stateToSign(next))
	})
	if err != nil {
		return err
	}
	*state = next
	return nil
}

// splitFindings says which findings go with a month: the resolved ones whose last change is
// in it, and only if the month is dropped.
func splitFindings(findings []event.Finding, m custody.Month) (kept, forgotten []event.Finding) {
	dropped := m.Files == nil
	for _, f := range findings {
		if dropped && f.State == event.Resolved && m.Contains(f.Position) {
			forgotten = append(forgotten, f)
		} else {
			kept = append(kept, f)
		}
	}
	return kept, forgotten
}

// stateToSign returns the body of a retention event. It leaves out the findings whose last
// change is later than every removed month, because verify reads those from their own events.
func stateToSign(state custody.State) custody.State {
	signed := state
	signed.Findings = nil
	for _, f := range state.Findings {
		if f.Position < state.RemovedEnd() {
			signed.Findings = append(signed.Findings, f)
		}
	}
	return signed
}

// purge deletes the rows of a month whose removal is recorded, and those of its files in the
// archive that the record does not name.
func (k Keeper) purge(ctx context.Context, m custody.Month) error {
	if err := k.purgeDatabase(ctx, m); err != nil {
		return fmt.Errorf("removing %s from the database: %w", m.Month, err)
	}
	return k.tidy(ctx, m)
}

// tidy deletes those of a month's files in the archive that its record does not name.
func (k Keeper) tidy(ctx context.Context, m custody.Month) error {
	if k.Archive == nil {
		return nil
	}
	if err := k.Archive.Tidy(ctx, k.Writer.Key.Trail(), m, search.CheckOf(k.Trail)); err != nil {
		return fmt.Errorf("removing old files of %s from the archive: %w", m.Month, err)
	}
	return nil
}

// purgeDatabase deletes a month's rows and segments, in commits short enough for ingest to go on between them.
func (k Keeper) purgeDatabase(ctx context.Context, m custody.Month) error {
	if err := k.Writer.Store.Purge(ctx, m.Month, m.First, m.Last); err != nil {
		return err
	}
	catalogue, err := k.Trail.Catalogue(ctx)
	if err != nil {
		return err
	}
	for _, s := range catalogue.Overlapping(m.First, m.Last) {
		if s.Month != m.Month || !catalogue.Vouched {
			continue
		}
		err := k.Writer.Amend(ctx, func(ctx context.Context, tx *store.Tx, _ writer.Moment) error { return tx.RemoveSegment(ctx, s.ID) })
		if err != nil {
			return err
		}
	}
	return nil
}
