package search

import (
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Warnings says how an answer to r may fall short. It names the damage that the View has met so
// far, and the months that r overlaps and the answer leaves out. It then adds the warnings of the
// scope and of the query.
func (v *View) Warnings(r Request) []event.Warning {
	var dropped, archived []event.Month
	for _, m := range v.state.Removed {
		if !m.Absent() || !r.overlaps(m.Times()) {
			continue
		}
		if m.Files == nil {
			dropped = append(dropped, m.Month)
		} else if len(v.archived) == 0 {
			archived = append(archived, m.Month)
		}
	}
	return slices.Concat(
		v.DamageWarnings(),
		leftOut(archived, event.LeftOutArchived),
		leftOut(dropped, event.LeftOutDropped),
		v.scope.sourcesLeftOut(v.state, r.Query, func(e custody.Expiry) bool { return r.overlaps(e.Times) }),
		v.scope.Warnings(r.Query),
		r.Query.Warnings,
	)
}

// DamageWarnings names the damage that the View has met so far.
func (v *View) DamageWarnings() (warnings []event.Warning) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.unread) > 0 {
		first, last := v.unread.Bounds()
		warnings = append(warnings, event.EventsUnread{Count: v.unread.Count(), First: first, Last: last})
	}
	if len(v.unchecked) > 0 {
		first, last := v.unchecked.Bounds()
		warnings = append(warnings, event.EventsUnchecked{Count: v.unchecked.Count(), First: first, Last: last})
	}
	if v.unvouched {
		warnings = append(warnings, event.CatalogueUnchecked{})
	}
	return warnings
}

// TailWarnings names the months that a tail from a position passes over. A tail reads only the
// database, so those include the archived ones.
func TailWarnings(state *custody.State, from int64) []event.Warning {
	var absent []event.Month
	for _, m := range state.Removed {
		if m.Absent() && m.Last >= from {
			absent = append(absent, m.Month)
		}
	}
	return leftOut(absent, event.LeftOutOfTail)
}

// leftOut returns one warning for all of the months, or none if there are no months.
func leftOut(months []event.Month, reason event.LeftOutReason) []event.Warning {
	if len(months) == 0 {
		return nil
	}
	warning := event.MonthsLeftOut{Count: len(months), First: months[0], Last: months[len(months)-1], Reason: reason}
	return []event.Warning{warning}
}

// A SenderLister lists every sender that the trail has heard from.
type SenderLister interface {
	Senders(ctx context.Context) ([]store.Sender, error)
}

// SourceWarnings names each source: term of q that matches no source, in the configuration or
// in the trail. If q has a category, it also names the sources whose kind is not known. It reads
// the trail only if the configuration does not explain q. It knows only the sources that are seen.
func SourceWarnings(ctx context.Context, trail SenderLister, configured []string, seen query.SourceSet, q *query.Query) []event.Warning {
	known := append([]string{event.Own}, configured...)
	known = slices.DeleteFunc(known, func(source string) bool { return !seen.Has(source) })
	// "NOT source:cairn" is no slip, even from a reader who may not see that source.
	if !MayHaveSource(q.Root, event.Own) {
		known = append(known, event.Own)
	}
	if len(q.UnknownSources(known)) == 0 && !q.HasCategory {
		return nil
	}
	senders, err := trail.Senders(ctx)
	onlyConfigured := err != nil
	var warnings []event.Warning
	for _, sender := range senders {
		if slices.Contains(known, sender.Source) || !seen.Has(sender.Source) {
			continue
		}
		known = append(known, sender.Source)
		if q.HasCategory && MayHaveSource(q.Root, sender.Source) {
			warnings = append(warnings, event.KindUnknown{Source: sender.Source})
		}
	}
	for _, term := range q.UnknownSources(known) {
		warnings = append(warnings, event.UnknownSource{Term: term, OnlyConfigured: onlyConfigured, OnlySeen: !seen.All()})
	}
	return warnings
}
