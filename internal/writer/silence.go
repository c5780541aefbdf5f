package writer

import (
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/writer/watch"
)

// silencesPerCommit keeps deliveries moving when a whole fleet falls silent at once.
const silencesPerCommit = 1000

// Tick advances the uptime clock, records an outage that has ended, stores counts of
// refusals, and opens a finding for each sender that is due one. Only a serving
// instance calls it, and again after each p.Interval().
func (w *Writer) Tick(ctx context.Context, p *watch.Policy, refused []store.Refusals) error {
	for more := true; more; refused = nil {
		err := w.do(ctx, func(r *round) (err error) {
			if err := r.tick(p); err != nil {
				return err
			}
			if err := r.addRefusals(refused); err != nil {
				return err
			}
			more, err = r.openSilences(p)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *round) addRefusals(refused []store.Refusals) error {
	if len(refused) == 0 {
		return nil
	}
	stored, err := r.tx.Refusals(r.ctx)
	if err != nil {
		return err
	}
	var sums []store.Refusals
	for _, more := range refused {
		// The same microsecond is a retry, after a commit whose outcome was unknown.
		if before := stored[more.Source]; before.LastAt != more.LastAt {
			sums = append(sums, before.Plus(more))
		}
	}
	return r.tx.PutRefusals(r.ctx, sums)
}

// openSilences reports whether it has left some for another commit.
func (r *round) openSilences(p *watch.Policy) (more bool, err error) {
	var due []event.SenderKey
	err = r.tx.EachQuietSender(r.ctx, r.clock.Uptime-p.Shortest(), func(s *store.Sender) {
		if p.Due(s, r.clock) {
			due = append(due, s.SenderKey)
		}
	})
	if err != nil {
		return false, err
	}
	for len(due) > 0 && !more {
		chunk := due[:min(len(due), silencesPerCommit)]
		due = due[len(chunk):]
		open := r.notClosed(chunk)
		if err := r.holdSenders(open); err != nil {
			return false, err
		}
		for _, key := range open {
			// This round may have heard from it or retired it, and the scan took its row on trust.
			if s := r.senders[key]; s != nil && s.LastSeenAt != 0 && s.SilentAt == 0 && !s.Retired() && p.Due(s, r.clock) {
				r.reports.add(key, watch.Open(s, r.tx.Now, p.Threshold(s)))
				more = len(due) > 0
			}
		}
	}
	return more, nil
}

func (r *round) notClosed(keys []event.SenderKey) (open []event.SenderKey) {
	var standings []store.StateKey
	for _, key := range keys {
		standings = append(standings, r.states.of(key).key(check.StandingKey))
	}
	r.states.load(standings)
	for _, key := range keys {
		if !r.closed(key) {
			open = append(open, key)
		}
	}
	return open
}

func (r *round) closed(key event.SenderKey) bool {
	return check.Load[check.Standing](r.states.of(key), check.StandingKey).Closed
}

func (r *round) endSilence(s *store.Sender, by event.SilenceEnding) {
	r.reports.add(s.SenderKey, watch.End(s, r.tx.Now, by)...)
}

// excuseClosed ends the silence of each sender that this round has closed, as an
// import can without being a sign of life.
func (r *round) excuseClosed() error {
	var closed []event.SenderKey
	for key := range r.states.changed {
		if key.Key == check.StandingKey && r.closed(key.SenderKey) {
			closed = append(closed, key.SenderKey)
		}
	}
	err := r.holdSenders(closed)
	for _, key := range closed {
		if s := r.senders[key]; s != nil {
			r.endSilence(s, event.EndedByClosing)
		}
	}
	return err
}

// Reconsider resolves each silence that p would not have opened. It is for when
// a configuration comes into force. If every tick did it, two instances that
// disagree would open and resolve a finding by turns.
func (w *Writer) Reconsider(ctx context.Context, p *watch.Policy) error {
	return w.do(ctx, func(r *round) error {
		senders, err := r.tx.Senders(r.ctx)
		silent := slices.DeleteFunc(senders, func(s store.Sender) bool { return s.SilentAt == 0 })
		for i := range silent {
			s := &silent[i]
			if held := r.senders[s.SenderKey]; held != nil {
				s = held
			}
			if !p.Past(s, r.clock) {
				r.senders[s.SenderKey] = s
				r.endSilence(s, event.EndedByConfiguration)
			}
		}
		return err
	})
}
