package selfcheck

import (
	"cmp"
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/verify"
	"cairn/internal/words"
	"cairn/internal/writer"
)

// ownSender is the sender that the damage finding is about: Cairn itself.
var ownSender = event.SenderKey{Source: event.Own, Sender: event.Own}

// stateKey is where that sender's state holds the knownDamage.
const stateKey = "damage"

// knownDamage is what the damage finding holds now.
type knownDamage struct {
	verify.Evidence
	// Since is where the trail ended when the evidence last changed.
	Since int64 `json:"since"`
}

// A coverage says how much of the trail a check looked at.
type coverage int

const (
	partialCheck coverage = iota
	fullCheck
)

// updateFinding opens, changes or resolves the damage finding to agree with a report.
func (c *Checker) updateFinding(ctx context.Context, report *verify.Report, covered coverage) error {
	if report.Evidence().Count() == 0 {
		// If no damage is known either, there is nothing to commit.
		states, err := c.Trail.States(ctx, []store.StateKey{{SenderKey: ownSender, Key: stateKey}})
		if err != nil || len(states) == 0 {
			return err
		}
	}
	return c.Writer.ReportAt(ctx, ownSender, func(state source.State, moment writer.Moment) []source.Report {
		known := check.Load[knownDamage](state, stateKey)
		evidence, worse := known.updatedBy(report, covered)
		if evidence.Count() == 0 {
			state.Set(stateKey, nil)
			return []source.Report{{Kind: event.KindDamage, Over: true}}
		}
		if worse || evidence.Count() != known.Count() {
			check.Save(state, stateKey, knownDamage{Evidence: evidence, Since: moment.End})
		}
		return []source.Report{{Kind: event.KindDamage, Fact: event.Verbatim{Detail: detailOf(evidence), Data: evidence}, Worse: worse}}
	})
}

// updatedBy returns the evidence that the finding should hold after a report, and whether any of
// it is new.
func (k knownDamage) updatedBy(report *verify.Report, covered coverage) (evidence verify.Evidence, worse bool) {
	found := report.Evidence()
	if covered == partialCheck && k.More.Positions > 0 {
		// Only a full pass can sum up all the unlisted damage.
		found.More = k.More
	}
	unlistedChanged := found.More.Positions > 0 && found.More != k.More
	worse = unlistedChanged || !containsAll(k.Damage, found.Damage) || !containsAll(k.Problems, found.Problems)

	// Only a check of everything, begun after the finding last changed, shows that damage is gone.
	sawEverything := covered == fullCheck && len(report.Unchecked) == 0
	if sawEverything && report.Head.End() > k.Since {
		return found, worse
	}
	return verify.Evidence{
		Damage:   union(k.Damage, found.Damage),
		More:     cmp.Or(found.More, k.More),
		Problems: union(k.Problems, found.Problems),
	}, worse
}

func detailOf(evidence verify.Evidence) string {
	var damage []event.Damage
	for _, stored := range evidence.Damage {
		damage = append(damage, stored.Damage)
	}
	return words.DamageFinding(damage, evidence.Problems)
}

func containsAll[T comparable](all, some []T) bool {
	for _, each := range some {
		if !slices.Contains(all, each) {
			return false
		}
	}
	return true
}

// union returns a copy of first, followed by those of second that first lacks.
func union[T comparable](first, second []T) []T {
	both := slices.Clone(first)
	for _, each := range second {
		if !slices.Contains(first, each) {
			both = append(both, each)
		}
	}
	return both
}
