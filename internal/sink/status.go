package sink

import (
	"context"
	"time"

	"cairn/internal/event"
	"cairn/internal/store"
)

// A Status is how a sink is doing. It comes from the database, so every instance
// gives the same.
type Status struct {
	Sink   string `json:"sink"`
	Kind   string `json:"kind"`
	Q      string `json:"q"`
	Status string `json:"status"`
	// LastSeq is the last position that is dealt with, and Lag counts those after it,
	// whether or not they match Q.
	LastSeq *int64 `json:"last_seq"`
	Lag     int64  `json:"lag"`
	// LastSuccessAt is when the receiver last took a message.
	LastSuccessAt event.Time `json:"last_success_at"`
	LastError     *string    `json:"last_error"`
	LastErrorAt   event.Time `json:"last_error_at"`
}

const (
	healthy, lagging, failing = "healthy", "lagging", "failing"
	// untried is for a sink that has had nothing to send, so that nobody knows whether it works.
	untried = "untried"
	// patience is how long events may wait with no success, besides the time for which
	// a digest holds them back, before a sink is lagging.
	patience = 30 * time.Second
)

// Statuses lists the configured sinks.
func (s *Set) Statuses(ctx context.Context) ([]Status, error) {
	statuses, ways := []Status{}, s.setup.Load().ways
	if len(ways) == 0 {
		return statuses, nil
	}
	rows, err := s.Trail.Sinks(ctx)
	if err != nil {
		return nil, err
	}
	end, err := s.Trail.End(ctx)
	if err != nil {
		return nil, err
	}
	for _, w := range ways {
		row, known := rows[w.Name]
		if !known && w.StartNow {
			row.Next = end
		}
		statuses = append(statuses, statusOf(w, row, end, s.arrivalOf(ctx, row.Next), event.At(time.Now())))
	}
	return statuses, nil
}

// arrivalOf returns zero, which counts as long ago, for an event that cannot be read.
func (s *Set) arrivalOf(ctx context.Context, position int64) event.Time {
	e, err := s.Trail.Event(ctx, position)
	if err != nil {
		return 0
	}
	return e.ReceivedAt
}

// statusOf takes as waitingSince the arrival of the first event that is not dealt with.
func statusOf(w *way, row store.Sink, end int64, waitingSince, now event.Time) Status {
	s := Status{
		Sink: w.Name, Kind: w.Kind, Q: w.Q, Status: healthy, Lag: max(end-row.Next, 0),
		LastSuccessAt: row.LastSuccessAt, LastErrorAt: row.LastErrorAt,
	}
	if row.Next > 0 {
		s.LastSeq = new(row.Next - 1)
	}
	if row.LastError != "" {
		s.LastError = &row.LastError
	}
	stuckFor := now.Sub(max(waitingSince, row.LastSuccessAt))
	switch {
	case row.LastErrorAt > row.LastSuccessAt:
		s.Status = failing
	case s.Lag > 0 && stuckFor > patience+w.Digest:
		s.Status = lagging
	case row.LastSuccessAt == 0:
		s.Status = untried
	}
	return s
}
