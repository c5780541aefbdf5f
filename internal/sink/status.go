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
	LastSeq       *int64     `json:"last_seq"`
	Lag           int64      `json:"lag"`
	LastSuccessAt event.Time `json:"last_success_at"`
	LastError     *string    `json:"last_error"`
	LastErrorAt   event.Time `json:"last_error_at"`
}

const (
	healthy, lagging, failing = "healthy", "lagging", "failing"
	// patience is how long events may wait with no success, before a sink is lagging.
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
	for _, w := range ways {
		row, known := rows[w.Name]
		if !known && w.StartNow {
			row.Next = end
		}
		statuses = append(statuses, statusOf(w, row, end, event.At(time.Now())))
	}
	return statuses, err
}

func statusOf(w *way, row store.Sink, end int64, now event.Time) Status {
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
	if row.LastErrorAt > row.LastSuccessAt {
		s.Status = failing
	} else if s.Lag > 0 && now.Sub(row.LastSuccessAt) > patience {
		s.Status = lagging
	}
	return s
}
