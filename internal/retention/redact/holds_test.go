package redact_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify/selfcheck"
)

func TestAHoldThatHasLostItsRowStillStopsARedaction(t *testing.T) {
	tamperings := map[string]string{
		"deleted":        "delete from audit_event where position = $1",
		"another type":   "update audit_event set type = 'other' where position = $1",
		"another source": "update audit_event set source = 'agents' where position = $1",
	}
	for name, tampering := range tamperings {
		for _, sealed := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, sealed %t", name, sealed), func(t *testing.T) {
				trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
					tr.Send(typed("held"))
					_, err := retention.PlaceHold(t.Context(), tr.Writer, custody.Hold{From: tr.Now().Month(), Reason: "a case"})
					must(t, err)
					hold := tr.Events("type:" + custody.Placed)[0].Position
					tr.Send(job(1))
					if sealed {
						tr.Seal()
					}
					tr.Tamper(tampering, hold)

					_, byPosition := erase(t, tr, 0)
					_, byQuery := list(t, eraser(tr), "hunter2", "a password", 0).Erase()
					for _, err := range []error{byPosition, byQuery} {
						if !errors.Is(err, redact.ErrHoldsUnknown) || !strings.Contains(err.Error(), fmt.Sprintf("position %d ", hold)) {
							t.Errorf("got %v", err)
						}
					}
					if erased := tr.Events("type:redacted"); len(erased) > 0 {
						t.Fatalf("%+v was erased", erased)
					}

					waitForDamageFinding(t, tr)
					acknowledgeAll(t, tr)
					if result, err := erase(t, tr, 0); result.Record == 0 {
						t.Errorf("nothing was erased once the damage was acknowledged: %v", err)
					}
				})
			})
		}
	}
}

func waitForDamageFinding(t *testing.T, tr *trailtest.Trail) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	checker := &selfcheck.Checker{Trail: tr.Reader, Key: tr.Key(), Writer: tr.Writer}
	running.Go(func() { checker.Run(ctx, time.Hour) })
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		for _, f := range tr.Findings(event.Open) {
			if f.Kind == event.KindDamage {
				return
			}
		}
	}
	t.Fatal("the server's own check found no damage")
}
