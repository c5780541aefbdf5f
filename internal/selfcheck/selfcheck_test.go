package selfcheck_test

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"cairn/internal/pgtest"
	"cairn/internal/selfcheck"
	"cairn/internal/trailtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func await(t *testing.T, c *selfcheck.Checker, state string) selfcheck.Status {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if s := c.Status(); s.State == state {
			return s
		}
	}
	t.Fatalf("the status never became %s: %+v", state, c.Status())
	return selfcheck.Status{}
}

func TestAnEditIsNoticedAndNamed(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("h", 1, 5)...)
		key, err := tr.Location.Verifier()
		trailtest.Must(t, err)
		c := selfcheck.New(tr.Reader, key)
		if s := c.Status(); s.State != "unchecked" || s.CheckedAt != nil {
			t.Fatalf("before any check: %+v", s)
		}
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { c.Run(ctx, time.Millisecond) })
		defer running.Wait()
		defer stop()

		if s := await(t, c, "whole"); s.Events != int64(len(tr.Events(""))) || len(s.Problems) != 0 {
			t.Errorf("a whole trail: %+v", s)
		}
		tr.Tamper("UPDATE audit_event SET actor = 'nobody' WHERE position = 3")
		if s := await(t, c, "damaged"); !strings.Contains(strings.Join(s.Problems, "\n"), "position 3: changed") {
			t.Errorf("the problems are %q", s.Problems)
		}
	})
}
