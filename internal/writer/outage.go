package writer

import (
	"context"
	"errors"
	"slices"
	"time"

	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/words"
	"cairn/internal/writer/watch"
)

// stoppedKey holds the time of the last tick that was made at a clean stop.
const stoppedKey = "stopped"

// Leave is the last tick of an instance that is stopping. If no other serves, an
// outage starts exactly here.
func (w *Writer) Leave(ctx context.Context, p *watch.Policy) error {
	return w.do(ctx, func(r *round) error {
		check.Save(r.states.of(watch.Own), stoppedKey, r.tx.Now)
		return r.tick(p)
	})
}

// tick advances the uptime clock, and records the outage that this ends, if any.
func (r *round) tick(p *watch.Policy) error {
	last := r.clock.TickedAt
	r.clock, r.ticked = watch.Tick(r.clock, r.tx.Now, p.Interval()), true
	if err := r.putClock(); err != nil || last == 0 || r.tx.Now.Sub(last) <= watch.ShortestOutage {
		return err
	}
	// A trail that is only imported into may be served as seldom as its owner likes.
	senders, err := r.tx.Senders(r.ctx)
	if err != nil || !slices.ContainsFunc(senders, func(s store.Sender) bool { return s.LastSeenAt != 0 }) {
		return err
	}
	state := r.states.of(watch.Own)
	pause := watch.Pause{Length: r.tx.Now.Sub(last), Clean: check.Load[event.Time](state, stoppedKey) == last, Broke: r.broke}
	if !r.w.ticked.IsZero() {
		pause.Timed = time.Since(r.w.ticked)
	}
	if start := r.tip.checkpoint.Start; start > 0 && !r.broke {
		first, err := r.tx.Row(r.ctx, start)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		pause.Broke = err == nil && first.ReceivedAt > last
	}
	o := watch.NewOutage(event.OutagePeriod{Position: r.next(), Start: last, End: r.tx.Now, Sign: pause.Sign()})
	r.putOutages(append(check.Load[[]watch.Outage](state, watch.OutagesKey), o), true)
	return r.record(event.Event{Type: watch.OutageEnded, Text: o.Detail}, o)
}

func (r *round) putOutages(all []watch.Outage, worse bool) {
	check.Save(r.states.of(watch.Own), watch.OutagesKey, all)
	report := watch.Unexplained(all)
	report.Worse = worse
	r.reports.add(watch.Own, report)
}

// An Explanation is a person's word on an outage.
type Explanation struct {
	Outage            int64
	By, Cause, Remedy string
}

// Explain records x, in place of any earlier explanation. It fails with
// store.ErrNotFound. Saying the same again records nothing.
func (w *Writer) Explain(ctx context.Context, x Explanation) error {
	x.By, x.Cause, x.Remedy = event.Bound(x.By), event.Clean(x.Cause), event.Clean(x.Remedy)
	return w.doOrRefuse(ctx, func(r *round) (refusal, err error) {
		all := check.Load[[]watch.Outage](r.states.of(watch.Own), watch.OutagesKey)
		i := slices.IndexFunc(all, func(o watch.Outage) bool { return o.ID == x.Outage })
		if i < 0 {
			return store.ErrNotFound, nil
		}
		o := &all[i]
		if x == (Explanation{o.ID, o.ExplainedBy, o.Cause, o.Remedy}) {
			return nil, nil
		}
		o.Cause, o.Remedy, o.ExplainedBy, o.ExplainedAt = x.Cause, x.Remedy, x.By, r.tx.Now
		r.putOutages(all, false)
		text := words.OutageExplained(o.Period(), x.Cause)
		return nil, r.record(event.Event{Type: watch.OutageExplained, Actor: x.By, Text: text}, o)
	})
}
