package search_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
)

func TestCancellingStopsTheDatabase(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		// The newest event matches at once. The others are slow to rule out.
		var slow []string
		for i := range 1000 {
			slow = append(slow, trailtest.Element("web1", fmt.Sprint("slow-", i), strings.Repeat("é", 10_000)))
		}
		tr.Send(slow...)
		tr.Send(trailtest.Jobs("web1", 0, 0)...)
		q := "job"
		for i := range 199 {
			q += fmt.Sprint(" OR é", i)
		}
		r := request{Query: parse(t, q), Clock: event.Occurred}
		for name, ask := range map[string]func(context.Context) error{
			"page":  func(ctx context.Context) error { _, _, err := search.Page(ctx, tr.View(), r, nil, 10); return err },
			"count": func(ctx context.Context) error { _, err := search.Count(ctx, tr.View(), r); return err },
			"over":  func(ctx context.Context) error { _, err := search.CountOverTime(ctx, tr.View(), r, 60); return err },
			"top": func(ctx context.Context) error {
				_, err := search.Top(ctx, tr.View(), r, anyFields)
				return err
			},
		} {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			answer := make(chan error, 1)
			go func() { answer <- ask(ctx) }()
			select {
			case err := <-answer:
				if err == nil {
					t.Errorf("%s: a partial answer looks whole", name)
				}
			case <-time.After(5 * time.Second):
				t.Fatalf("%s: the query goes on", name)
			}
			cancel()
		}
		// SQLite runs in the caller, so it has stopped. PostgreSQL must say so.
		if tr.Location.Database != "" {
			var running int
			must(t, tr.Store.DB.QueryRowContext(t.Context(), `select count(*) from pg_stat_activity where datname = current_database()
				and backend_type = 'client backend' and state = 'active' and pid <> pg_backend_pid()`).Scan(&running))
			if running > 0 {
				t.Errorf("%d queries still run", running)
			}
		}
	})
}
