package redact

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/query"
	"cairn/internal/source/quote"
	"cairn/internal/source/unissh"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/words"
	"cairn/internal/writer"
)

// A quotes value erases what Cairn has copied of some targets: into checkers' state, into the events
// that change findings, and into the retention events that restate those.
type quotes struct {
	*job
	targets map[int64]*target
	// first is the lowest of their positions. Only a later event can quote one.
	first int64
}

func newQuotes(j *job, targets []*target) quotes {
	q := quotes{job: j, targets: map[int64]*target{}, first: targets[0].Position}
	for _, t := range targets {
		q.targets[t.Position] = t
	}
	return q
}

func (q quotes) isTarget(position int64) bool { return q.targets[position] != nil }

// quotedBy returns a target that one of the findings quotes, or nil.
func (q quotes) quotedBy(findings ...event.Finding) *target {
	for _, f := range findings {
		for _, position := range quote.Positions(f) {
			if q.isTarget(position) {
				return q.targets[position]
			}
		}
	}
	return nil
}

// erase returns how many of Cairn's own events it erased. It clears the checkers' state first,
// so that no new change of a finding can copy a quote from there.
//
// A person may acknowledge a finding meanwhile, which copies its quotes into a new event. So
// the search goes on until it finds nothing.
func (q quotes) erase() (count int, err error) {
	if err := q.forgetInState(); err != nil {
		return 0, err
	}
	for from := q.first; ; {
		quoting, end, err := q.find(from)
		if err != nil || len(quoting) == 0 {
			return count, err
		}
		// All of them go in one commit, because verify compares each change of a finding with
		// the one before.
		rewrites, err := q.rewrites(quoting, from, end)
		if err != nil {
			return count, err
		}
		if err := q.commit(quoting, rewrites, q.restate); err != nil {
			return count, err
		}
		count += len(quoting)
		from = end
	}
}

// forgetInState removes the quotes from the checkers' state.
func (q quotes) forgetInState() error {
	findings, err := q.Trail.Findings(q.ctx)
	if err != nil {
		return err
	}
	findings = slices.DeleteFunc(findings, func(f event.Finding) bool { return q.quotedBy(f) == nil })
	entries, err := q.uniSSHEntries(findings)
	if err != nil {
		return err
	}
	if len(findings) == 0 && len(entries) == 0 {
		return nil
	}
	return q.Writer.Erase(q.ctx, q.state.Last, func(_ context.Context, trail writer.Erasure) error {
		for _, f := range findings {
			state, key := trail.State(f.SenderKey), string(f.Kind)
			state.Set(key, quote.StripTally(f.Kind, state.Get(key)))
		}
		for sender, seqs := range entries {
			unissh.Forget(trail.State(sender), seqs, q.isTarget)
		}
		return nil
	})
}

// uniSSHEntries returns the sequence numbers of the targets in each UniSSH chain. An event that
// is redacted or dropped no longer shows its number, so whole chains must be read. That is
// slow, so it is done here, outside the ledger lock.
func (q quotes) uniSSHEntries(quoting []event.Finding) (map[event.SenderKey][]int64, error) {
	entries := map[event.SenderKey][]int64{}
	for _, t := range q.targets {
		if t.kind == "unissh" {
			entries[t.from] = nil
		}
	}
	for _, f := range quoting {
		if f.Kind == event.KindRollback {
			entries[f.SenderKey] = nil
		}
	}
	for sender := range entries {
		states, err := q.Trail.AllStates(q.ctx, sender)
		if err != nil {
			return nil, err
		}
		for _, s := range states {
			entries[sender] = append(entries[sender], unissh.SeqsIn(s.Key, s.Value, q.isTarget)...)
		}
	}
	return entries, nil
}

// mayQuote selects the only events that can hold a quote: changes of findings, and the retention
// events that restate findings.
var mayQuote = ownEventsAndRestatements(query.Pattern{event.FindingType, ""})

// ownEventsAndRestatements selects Cairn's own events of some type, and the retention events,
// which restate what those said.
func ownEventsAndRestatements(ofType query.Pattern) *query.Query {
	return &query.Query{Root: query.And{
		query.Column{Name: "source", Pattern: query.Pattern{event.Own}},
		query.Or{
			query.Column{Name: "type", Pattern: ofType},
			query.Column{Name: "type", Pattern: query.Pattern{custody.Dropped}},
			query.Column{Name: "type", Pattern: query.Pattern{custody.Archived}},
		},
	}}
}

// eachQuoting visits Cairn's own events that quote a target, at positions from up to, but not
// including, to. It reads their findings from unchecked bytes.
func (q quotes) eachQuoting(from, to int64, visit func(*event.Event, []event.Finding)) error {
	view, err := q.newView()
	if err != nil {
		return err
	}
	return q.eachBatch(view, mayQuote, from, to, func(events []event.Event) error {
		return view.EachBytes(q.ctx, events, func(i int, bytes []byte, _ *store.Delivery, _ error) error {
			if findings := findingsIn(&events[i], bytes); q.quotedBy(findings...) != nil {
				visit(&events[i], findings)
			}
			return nil
		})
	})
}

// checkQuotes refuses the targets that are quoted in a held month. It fails if an event that
// quotes one of the others cannot be redacted.
func (j *job) checkQuotes(targets []*target) error {
	accepted := slices.DeleteFunc(slices.Clone(targets), (*target).isRefused)
	if len(accepted) > 0 && len(j.state.Holds) > 0 {
		q := newQuotes(j, accepted)
		if err := q.eachQuoting(q.first, ledger.MaxPosition, q.refuseIfHeld); err != nil {
			return err
		}
		accepted = slices.DeleteFunc(accepted, (*target).isRefused)
	}
	if len(accepted) == 0 {
		return nil
	}
	q := newQuotes(j, accepted)
	quoting, _, err := q.find(q.first)
	j.quoting = map[int64]bool{}
	for _, t := range quoting {
		j.quoting[t.Position] = true
	}
	return err
}

func (q quotes) refuseIfHeld(e *event.Event, findings []event.Finding) {
	hold := q.state.HoldOn(e.Month)
	if hold == nil {
		return
	}
	for _, f := range findings {
		for _, position := range quote.Positions(f) {
			if q.isTarget(position) {
				q.targets[position].refuseAsHeld(hold, "is quoted", e.Month)
			}
		}
	}
}

// find returns Cairn's own events that quote a target, from a position up to the trail's end.
func (q quotes) find(from int64) (quoting []*target, end int64, err error) {
	end, err = q.Trail.End(q.ctx)
	if err != nil {
		return nil, 0, err
	}
	var suspects []*target
	err = q.eachQuoting(from, end, func(e *event.Event, _ []event.Finding) {
		suspects = append(suspects, &target{Request: Request{Position: e.Position}, needsErasing: true, quoting: true})
	})
	if err != nil {
		return nil, 0, err
	}
	if len(suspects) > 0 {
		// The checkpoints must reach as far as the search did.
		if err := q.reloadSigned(); err != nil {
			return nil, 0, err
		}
	}
	slices.SortFunc(suspects, func(a, b *target) int { return cmp.Compare(a.Position, b.Position) })
	if err := q.load(suspects); err != nil {
		return nil, 0, err
	}
	if err := firstRefusal(suspects); err != nil {
		return nil, 0, fmt.Errorf("an event that quotes it cannot be redacted: %w", err)
	}
	for _, t := range suspects {
		// The search read unchecked bytes. What is signed again must come from these proven ones.
		findings := findingsIn(t.event, t.bytes)
		quoted := q.quotedBy(findings...)
		if quoted == nil {
			continue
		}
		t.By, t.Reason = quoted.By, words.RedactedAsQuote(quoted.Position)
		if strings.HasPrefix(t.event.Type, event.FindingType) {
			t.finding = new(quote.Strip(findings[0]))
		}
		quoting = append(quoting, t)
	}
	return quoting, end, nil
}

// findingsIn returns the finding that an event changes, or those that it restates.
func findingsIn(e *event.Event, bytes []byte) []event.Finding {
	if strings.HasPrefix(e.Type, event.FindingType) {
		var f event.Finding
		if json.Unmarshal(bytes, &f) != nil {
			return nil
		}
		return []event.Finding{f}
	}
	var state custody.State
	if json.Unmarshal(bytes, &state) != nil {
		return nil
	}
	return state.Findings
}

// restate signs the record of retention again if it quotes a target, so that the event which
// holds it now is not needed, and can be erased.
func (q quotes) restate(trail writer.Erasure) error {
	quoted := q.quotedBy(q.state.Findings...)
	if quoted == nil {
		return nil
	}
	state := *q.state
	state.Findings = slices.Clone(state.Findings)
	for i, f := range state.Findings {
		if q.quotedBy(f) == nil {
			continue
		}
		state.Findings[i] = quote.Strip(f)
		if err := trail.Reword(state.Findings[i]); err != nil {
			return err
		}
	}
	newest := state.Removed[len(state.Removed)-1]
	return trail.Moment().Record(event.Event{
		Type: newest.RemovalType(), Actor: quoted.By, Target: newest.Month.String(),
		Text: words.RetentionRestated(newest.Month),
	}, state)
}
