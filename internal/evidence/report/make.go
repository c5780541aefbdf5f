package report

import (
	"context"
	"errors"
	"slices"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/query"
	"cairn/internal/retention"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/verify/selfcheck"
	"cairn/internal/writer/watch"
)

// Options are what a report is made from.
type Options struct {
	Trail     *store.Reader
	Key       ledger.Verifier
	Senders   *watch.Policy
	Retention retention.Policy
	Custody   *custody.State
	SelfCheck selfcheck.Status
	Period    Period
	// Began is when the trail did.
	Began, Now event.Time
	By         string
}

// Began returns when a trail began.
func Began(ctx context.Context, trail *store.Reader) (event.Time, error) {
	months, err := trail.Months(ctx)
	if err != nil {
		return 0, err
	} else if len(months) == 0 {
		return 0, errors.New("the database lists no month")
	}
	return months[0].OpenedAt, nil
}

// facts are read at one instant, so that the counts, the findings and the checkpoint agree.
type facts struct {
	head     store.Head
	clock    store.UptimeClock
	senders  []watch.Sender
	arrived  map[event.SenderKey]store.Arrivals
	findings []event.Finding
	stored   int64
}

// Make takes time in proportion to the senders and the months, whatever the number of events.
func Make(ctx context.Context, o Options) (*Report, error) {
	var f facts
	if err := o.Trail.InTransaction(ctx, func(trail *store.Reader) error { return f.read(ctx, trail, o) }); err != nil {
		return nil, err
	}
	r := &Report{
		Version: 1, Trail: o.Key.Trail(), MadeAt: o.Now, MadeBy: o.By, Period: o.Period, Limits: limits,
		InDatabase: f.stored, Senders: []Sender{}, Findings: []Finding{}, SelfCheck: o.SelfCheck, Checkpoint: f.head.Note,
	}
	bySender := map[event.SenderKey][]event.Finding{}
	for _, x := range slices.Backward(f.findings) {
		if r.bearsOn(x) {
			bySender[x.SenderKey] = append(bySender[x.SenderKey], x)
			r.Findings = append(r.Findings, Finding{x.ID, x.Kind, x.SenderKey, x.State, x.Detail, x.OpenedAt, x.ChangedAt, x.AcknowledgedBy, x.Note})
		}
	}
	for _, s := range f.senders {
		if judged := r.judge(s, f.arrived[s.SenderKey], bySender[s.SenderKey], len(o.SelfCheck.Problems) > 0); r.includes(s, judged) {
			r.Senders = append(r.Senders, judged)
			r.Totals.add(judged.Counts)
		}
	}
	sortSenders(r.Senders)
	outages, err := Outages(ctx, o.Trail)
	if err != nil {
		return nil, err
	}
	r.Outages = slices.DeleteFunc(outages, func(x watch.Outage) bool { return !r.touches(x.Start, x.End) })
	if err := r.addRetention(ctx, o); err != nil {
		return nil, err
	}
	r.word(o, f)
	return r, nil
}

func (f *facts) read(ctx context.Context, trail *store.Reader, o Options) (err error) {
	if f.head, err = trail.Head(ctx); err != nil {
		return err
	}
	if f.clock, err = trail.UptimeClock(ctx); err != nil {
		return err
	}
	if f.findings, err = trail.Findings(ctx); err != nil {
		return err
	}
	rows, err := trail.Senders(ctx)
	if err != nil {
		return err
	}
	standings, err := Standings(ctx, trail, rows)
	if err != nil {
		return err
	}
	f.senders = o.Senders.Senders(rows, standings, f.clock)

	f.addSources()
	keys := make([]event.SenderKey, len(f.senders))
	for i, s := range f.senders {
		keys[i] = s.SenderKey
	}
	last := o.Period.To - 1
	if f.arrived, err = trail.ArrivalsOf(ctx, keys, o.Period.From, last); err != nil {
		return err
	}
	fromSenders, err := query.Parse("NOT source:" + event.Own)
	if err != nil {
		return err
	}
	f.stored, err = trail.Count(ctx, store.Filter{Where: fromSenders.Root, Clock: store.Received, From: &o.Period.From, To: new(midnight(last).Add(config.Day))})
	return err
}

// addSources gives a line to what befell a source but no sender of it, such as a body that
// could not be read. That always has a finding.
func (f *facts) addSources() {
	listed := map[event.SenderKey]bool{}
	for _, s := range f.senders {
		listed[s.SenderKey] = true
	}
	for _, x := range slices.Backward(f.findings) {
		if x.Sender == "" && x.Source != event.Own && !listed[x.SenderKey] {
			listed[x.SenderKey] = true
			f.senders = append(f.senders, watch.Sender{Sender: store.Sender{SenderKey: x.SenderKey}})
		}
	}
}

// Standings returns those of the senders that have one.
func Standings(ctx context.Context, trail *store.Reader, senders []store.Sender) (map[event.SenderKey]*check.Standing, error) {
	keys := make([]store.StateKey, len(senders))
	for i, s := range senders {
		keys[i] = store.StateKey{SenderKey: s.SenderKey, Key: check.StandingKey}
	}
	states, err := trail.States(ctx, keys)
	standings := map[event.SenderKey]*check.Standing{}
	for _, s := range states {
		standings[s.SenderKey] = check.Load[*check.Standing](check.Memory{s.Key: s.Value}, s.Key)
	}
	return standings, err
}

func (r *Report) addRetention(ctx context.Context, o Options) error {
	kept := Retention{o.Retention.DropAfter, o.Retention.ArchiveAfter, []Departure{}, []custody.Hold{}, []Redaction{}}
	for _, m := range o.Custody.Removed {
		if m.Absent() && r.touches(m.FirstReceived, m.LastReceived) {
			d := Departure{m.Month, "archived", m.RemovedAt, m.Events}
			if m.Files == nil {
				d.Fate = "dropped"
			}
			kept.Departed = append(kept.Departed, d)
		}
	}
	for _, h := range o.Custody.Holds {
		if h.From <= (r.To-1).Month() && (h.To == 0 || h.To >= r.From.Month()) {
			kept.Holds = append(kept.Holds, h)
		}
	}
	for _, x := range o.Custody.Redactions {
		first, last := event.MinTime, event.MaxTime
		if m := o.Custody.At(x.Position); m != nil && m.Absent() {
			first, last = m.FirstReceived, m.LastReceived
		} else if e, err := o.Trail.Event(ctx, x.Position); err == nil {
			first, last = e.ReceivedAt, e.ReceivedAt
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if r.touches(first, last) {
			kept.Redactions = append(kept.Redactions, Redaction{x.Position, x.By, x.Reason, x.At})
		}
	}
	r.Retention = kept
	return nil
}
