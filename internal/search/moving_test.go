package search_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"cairn/internal/event"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

// An overtaken trail has something happen to it once, straight after a search has made its plan.
type overtaken struct {
	*segment.Reader
	afterPlan func()
}

func (o overtaken) Plan(ctx context.Context, positions event.Ranges) (segment.Plan, error) {
	plan, err := o.Reader.Plan(ctx, positions)
	o.afterPlan()
	return plan, err
}

func redactAt(ctx context.Context, tr *trailtest.Trail, position int64) error {
	_, err := tr.Redact(ctx, redact.Request{Position: position, By: "pat", Reason: "a password"})
	return err
}

// sendWithSecret stores jobs, and in the same delivery an event to redact, whose position it returns.
func sendWithSecret(tr *trailtest.Trail, round int) int64 {
	secret := trailtest.Element("secret", fmt.Sprint(round), "hunter2")
	tr.Send(append([]string{secret}, trailtest.Jobs("a", 100*round, 100*round+79)...)...)
	return tr.Events(fmt.Sprint("sender:secret id:", round))[0].Position
}

func TestAPartThatMovesAfterItIsPlannedIsReadWhereItWent(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		o := &oracle{t: t, trail: tr}
		r := request{Query: parse(t, "sender:a (json.id:*7 OR raw:job)"), Clock: event.Occurred}
		for round, check := range []func(*search.View, []search.Record){
			func(v *search.View, want []search.Record) { checkCount(t, v, r, want) },
			func(v *search.View, want []search.Record) { checkEach(t, v, r, want) },
			func(v *search.View, want []search.Record) { checkPages(t, v, r, eventsOf(want)) },
			func(v *search.View, want []search.Record) { checkRuns(t, v, r, eventsOf(want)) },
		} {
			secret := sendWithSecret(tr, round)
			o.catchUp()
			for _, move := range []func(){tr.Seal, func() { must(t, redactAt(t.Context(), tr, secret)) }} {
				reader := segment.NewReader(tr.Reader.Reader)
				v, err := search.NewView(t.Context(), overtaken{reader, sync.OnceFunc(move)}, search.Options{})
				must(t, err)
				check(v, matching(r, o.all))
				checkNoDamage(t, v, r)
				if damageSeen(reader) {
					t.Errorf("round %d: a move was taken for damage", round)
				}
			}
		}
	})
}

func TestAnswersStayExactWhileEventsAreSealedAndRedacted(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		var secrets []int64
		for round := range 6 {
			secrets = append(secrets, sendWithSecret(tr, round))
		}
		o := &oracle{t: t, trail: tr}
		o.catchUp()
		sealer := tr.Sealer(80)
		var changing errgroup.Group
		defer func() { must(t, changing.Wait()) }()
		done := make(chan struct{})
		changing.Go(func() error {
			defer close(done)
			// Half of the redactions are of rows, and half rewrite a segment.
			for i, secret := range secrets {
				if i == len(secrets)/2 {
					if _, err := sealer.All(t.Context(), store.Reuse, func(_, _ int64) {}); err != nil {
						return err
					}
				}
				if err := redactAt(t.Context(), tr, secret); err != nil {
					return err
				}
			}
			return nil
		})
		queries := []string{"sender:a", "sender:a raw:job", "sender:a json.id:*7"}
		for i, finished := 0, false; !finished; i++ {
			select {
			case <-done:
				finished = true
			default:
			}
			v, _ := coldView(t, tr, search.Options{})
			r := request{Query: parse(t, queries[i%len(queries)]), Clock: event.Occurred}
			checkAll(t, v, r, matching(r, o.all))
			checkNoDamage(t, v, r)
		}
	})
}
