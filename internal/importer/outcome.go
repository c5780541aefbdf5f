package importer

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"cairn/internal/check"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/terminal"
)

func (s Summary) String() string {
	text := fmt.Sprintf("Stored %s; %d already there", check.Plural(s.Stored, "event", "events"), s.Duplicates)
	if s.Skipped > 0 {
		text += fmt.Sprintf("; %d skipped, as named above", s.Skipped)
	}
	return text + "."
}

// An Outcome is where one sender stands after an import.
type Outcome struct {
	event.SenderKey
	Standing check.Standing
	Findings []source.Report
}

// Faulty reports whether anything is wrong.
func (o Outcome) Faulty() bool { return len(o.Findings) > 0 }

// Print writes a line for the standing and one for each finding.
func (o Outcome) Print(out io.Writer) {
	prefix := o.Label() + ": "
	if o.Source == "" {
		prefix = ""
	}
	if o.Standing.Summary != "" {
		fmt.Fprintln(out, terminal.Safe(prefix+o.Standing.Summary))
	}
	for _, f := range o.Findings {
		fmt.Fprintln(out, terminal.Safe(fmt.Sprintf("%s%s: %s", prefix, f.Kind, f.Detail)))
	}
}

// Outcomes reads the standing and the open findings of senders in a trail.
func Outcomes(ctx context.Context, trail *store.Appender, senders []event.SenderKey) (outcomes []Outcome, err error) {
	err = trail.Append(ctx, func(tx *store.Tx) error {
		for _, sender := range senders {
			sender.Sender = event.Bound(sender.Sender)
			states, err := tx.States(ctx, []store.StateKey{{SenderKey: sender, Key: check.StandingKey}})
			if err != nil {
				return err
			}
			live, err := tx.LiveFindings(ctx, []event.SenderKey{sender})
			if err != nil {
				return err
			}
			o := Outcome{SenderKey: sender}
			for _, s := range states {
				o.Standing = check.Load[check.Standing](check.Memory{s.Key: s.Value}, s.Key)
			}
			for _, f := range live {
				if f.State == event.Open {
					o.Findings = append(o.Findings, source.Report{Kind: f.Kind, Detail: f.Detail})
				}
			}
			outcomes = append(outcomes, o)
		}
		return nil
	})
	return outcomes, err
}

// Outcome returns where one sender stands. Its findings are sorted by kind.
func (o *Offline) Outcome(name string) Outcome {
	sender := o.sender(name)
	outcome := Outcome{SenderKey: event.SenderKey{Sender: name}, Standing: check.Load[check.Standing](sender.state, check.StandingKey)}
	for _, kind := range slices.Sorted(maps.Keys(sender.live)) {
		outcome.Findings = append(outcome.Findings, sender.live[kind])
	}
	return outcome
}

// Outcomes returns every sender's Outcome.
func (o *Offline) Outcomes() (outcomes []Outcome) {
	for _, name := range slices.Sorted(maps.Keys(o.senders)) {
		outcomes = append(outcomes, o.Outcome(name))
	}
	return outcomes
}
