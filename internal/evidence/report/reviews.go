package report

import (
	"context"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/evidence/review"
	"cairn/internal/ledger"
	"cairn/internal/words"
)

// reviewHistory reads the reviews that the report's checkpoint covers.
func reviewHistory(ctx context.Context, o Options, f facts) (*review.History, error) {
	// A note that cannot be parsed gives the zero Checkpoint, which covers no review.
	head, _ := ledger.ParseCheckpoint(f.head.Note)
	return review.Reader{Trail: o.Trail, Key: o.Key, Search: o.Search}.History(ctx, head.End())
}

// reviewsIn lists the days of a period. Nobody could have reviewed a day before the trail began
// at the time, so such a day is listed only if it has been reviewed since.
func reviewsIn(p Period, began event.Time, history *review.History) []review.Entry {
	firstDay := event.DayOf(began)
	entries := history.Entries(max(event.DayOf(p.From), min(firstDay, history.Earliest())), event.DayOf(p.To-1))
	return slices.DeleteFunc(entries, func(e review.Entry) bool { return e.Day < firstDay && e.Status != review.Reviewed })
}

// daysThatAre returns the days with a status. It leaves out the day on which the report was made,
// which is not yet due.
func (r *Report) daysThatAre(status review.Status) (days event.Ranges) {
	for _, e := range r.Reviews {
		if e.Status == status && e.Day < event.DayOf(r.MadeAt) {
			days.Add(int64(e.Day), int64(e.Day))
		}
	}
	return days
}

// reviewConcerns says nothing of unreviewed days in a trail whose owners review no day at all.
// The section on reviews still lists them.
func (r *Report) reviewConcerns(history *review.History) (concerns []string) {
	for _, w := range history.Warnings {
		switch w.(type) {
		case event.ReviewsNotAsSigned, event.EventsUnread:
			concerns = append(concerns, "In the daily reviews, "+words.Warning(w)+".")
		}
	}
	if n := r.daysThatAre(review.Unreviewed).Count(); n > 0 && history.InUse() {
		concerns = append(concerns, counted(n, "day was", "days were")+" not reviewed.")
	}
	return concerns
}

func (r *Report) reviews() section {
	s := section{Title: "Daily reviews"}
	s.addRow("Day", "Reviewed by", "Reviewed at", "Note")
	for _, e := range r.Reviews {
		if e.By != nil && e.Note != nil {
			s.addRow(e.Day.String(), *e.By, words.Time(e.At), *e.Note)
		} else if e.Day >= event.DayOf(r.MadeAt) {
			s.addLine("%s had not ended when this report was made, and has no review yet.", e.Day)
		}
	}
	if days := r.daysThatAre(review.Unreviewed); len(days) > 0 {
		s.addLine("Nobody reviewed %s: %s.", counted(days.Count(), "day", "days"), dayRanges(days))
	}
	if days := r.daysThatAre(review.Unknown); len(days) > 0 {
		s.addLine("For %s, a review may be among events that were dropped or cannot be read: %s.", counted(days.Count(), "day", "days"), dayRanges(days))
	}
	return s.orNone("No review of this period was found.")
}

func dayRanges(days event.Ranges) string {
	runs := make([]string, len(days))
	for i, run := range days {
		runs[i] = event.Day(run[0]).String()
		if run[1] > run[0] {
			runs[i] += " to " + event.Day(run[1]).String()
		}
	}
	return strings.Join(runs, ", ")
}
