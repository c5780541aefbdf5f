package retention

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/trail"
	"cairn/internal/verify"
	"cairn/internal/writer"
)

// A Keeper carries a Policy out. Its Writer has the role that owns the tables, and its
// Trail reads the same database, never a replica.
type Keeper struct {
	Policy
	Writer *trail.Writer
	Trail  *store.Reader
	// By is who asked, or empty for the server's schedule.
	By string
	// JSONB has Restore fill PostgreSQL's jsonb column.
	JSONB bool
}

// With calls use with a Keeper of the trail at l.
func With(ctx context.Context, l trail.Location, p Policy, use func(Keeper) error) error {
	return l.WithOwner(ctx, func(w *trail.Writer, reader *store.Reader) error {
		return use(Keeper{Policy: p, Writer: w, Trail: reader, JSONB: l.JSONB})
	})
}

// Apply takes every step that is due, and returns those that it took. It may be stopped at
// any point: a month leaves only after its retention event, and the next Apply finishes that.
func (k Keeper) Apply(ctx context.Context) (taken []Step, err error) {
	err = k.Writer.Store.WithRetentionLock(ctx, func() error {
		var now event.Time
		if err := k.Writer.Amend(ctx, func(_ context.Context, _ *store.Tx, m writer.Moment) error { now = m.Now; return nil }); err != nil {
			return err
		}
		f, err := gather(ctx, k.Trail, k.Policy, now)
		if err != nil {
			return err
		}
		if len(f.state.Removed) > 0 {
			if err := k.finish(ctx); err != nil {
				return err
			}
		}
		// This plan decides only whether to verify the trail, which is too slow to do each hour.
		steps, err := f.plan(ctx, k.Trail)
		if err == nil && slices.ContainsFunc(steps, func(s Step) bool { return s.Action != Keep }) {
			taken, err = k.take(ctx, f)
		}
		return err
	})
	return taken, err
}

// finish removes what an earlier Apply or Restore left behind.
func (k Keeper) finish(ctx context.Context) error {
	state, err := verify.Custody(ctx, verify.Options{Trail: k.Trail, Key: k.Writer.Key})
	for i := 0; err == nil && i < len(state.Removed); i++ {
		if m := state.Removed[i]; m.Absent() {
			err = k.clear(ctx, m)
		}
	}
	return err
}

// take goes by what verify has proven, not by tables that could have been edited. What it
// restates, it signs; and what it removes can never be examined again.
func (k Keeper) take(ctx context.Context, f facts) (taken []Step, err error) {
	report, err := verify.Run(ctx, verify.Options{Trail: k.Trail, Key: k.Writer.Key})
	if err != nil {
		return nil, err
	} else if !report.OK() {
		return nil, fmt.Errorf("no month leaves a trail that does not verify (%s); run `cairn verify`", report.Failures()[0])
	}
	f.state = &report.Custody
	var errs []error
	for _, m := range provenMonths(report) {
		step := f.step(m)
		if step.Action == Keep {
			continue
		}
		if m.Files, m.RestoredUntil = nil, 0; step.Action == ToArchive {
			if m.Files, err = k.archive(ctx, m, report.Damage); err != nil {
				errs = append(errs, fmt.Errorf("archiving %s: %w", m.Month, err))
				continue
			}
		}
		if err := k.depart(ctx, f.state, m); err != nil {
			return taken, errors.Join(append(errs, err)...)
		}
		taken = append(taken, step)
		errs = append(errs, k.clear(ctx, m))
	}
	return taken, errors.Join(errs...)
}

// provenMonths returns every month that has had events, oldest first.
func provenMonths(report *verify.Report) []custody.Month {
	months := slices.DeleteFunc(slices.Clone(report.Months), func(m custody.Month) bool { return report.Custody.Month(m.Month) != nil })
	months = append(months, report.Custody.Removed...)
	slices.SortFunc(months, func(a, b custody.Month) int { return cmp.Compare(a.Month, b.Month) })
	return months
}

// archive returns files only once it has read them back, and found every leaf in them.
func (k Keeper) archive(ctx context.Context, m custody.Month, known []verify.Damage) (_ []custody.File, err error) {
	if i := slices.IndexFunc(known, func(d verify.Damage) bool { return d.First <= m.Last && m.First <= d.Last }); i >= 0 {
		return nil, fmt.Errorf("its files could never verify (%s), so it stays in the database until it is mended or dropped", known[i])
	}
	if m.Files, err = k.Archive.Write(ctx, k.Writer.Key.Trail(), m, k.Trail); err != nil {
		return nil, err
	}
	return m.Files, k.Archive.Read(ctx, m, func(events store.EventSource) error { return k.check(ctx, m, events) })
}

func (k Keeper) check(ctx context.Context, m custody.Month, events store.EventSource) error {
	report, err := verify.Range(ctx, verify.Options{Trail: k.Trail, Key: k.Writer.Key}, events, m.First, m.Last+1)
	if err == nil && !report.OK() {
		err = fmt.Errorf("its files do not verify: %s", report.Failures()[0])
	}
	return err
}

// depart writes the retention event, and brings state up to date.
func (k Keeper) depart(ctx context.Context, state *custody.State, m custody.Month) error {
	if err := k.eraser().FingerprintFormat1(ctx, state, m); err != nil {
		return err
	}
	kind, fate := custody.Archived, "archived"
	if m.Files == nil {
		kind, fate = custody.Dropped, "dropped"
	}
	var next custody.State
	err := k.Writer.AmendAfter(ctx, state.Last, func(ctx context.Context, tx *store.Tx, now writer.Moment) error {
		next, m.RemovedAt = *state, now.Now
		next.PutMonth(m)
		next.Last, next.Findings = now.End, nil
		restated := next
		var forgotten []event.Finding
		for _, f := range state.Findings {
			if f.State == event.Resolved && m.Files == nil && m.Contains(f.Position) {
				forgotten = append(forgotten, f)
			} else if next.Findings = append(next.Findings, f); f.Position < next.RemovedEnd() {
				restated.Findings = append(restated.Findings, f)
			}
		}
		if err := tx.ForgetFindings(ctx, forgotten); err != nil {
			return err
		}
		return now.Record(event.Event{
			Type: kind, Actor: k.By, Target: m.Month.String(),
			Text: fmt.Sprintf("%s was %s: positions %d to %d", m.Month, fate, m.First, m.Last),
		}, restated)
	})
	if err == nil {
		*state = next
	}
	return err
}

// clear removes what should no longer be there of a month that is away.
func (k Keeper) clear(ctx context.Context, m custody.Month) error {
	if err := k.Writer.Store.Purge(ctx, m.Month, m.First, m.Last); err != nil {
		return fmt.Errorf("removing %s from the database: %w", m.Month, err)
	}
	if k.Archive != nil {
		if err := k.Archive.Tidy(ctx, k.Writer.Key.Trail(), m); err != nil {
			return fmt.Errorf("removing old files of %s from the archive: %w", m.Month, err)
		}
	}
	return nil
}
