package selfcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/verify"
	"cairn/internal/words"
	"cairn/internal/writer"
)

var own = event.SenderKey{Source: event.Own, Sender: event.Own}

const stateKey = "damage"

// known is what the damage finding holds, and the trail's end when it last changed.
type known struct {
	verify.Harm
	Since int64 `json:"since"`
}

func size(h verify.Harm) int { return len(h.Damage) + len(h.Problems) }

// report brings the finding into line with r. Only a pass over everything, begun after the
// finding last changed, can take anything out of it.
func (c *Checker) report(ctx context.Context, r *verify.Report, everything bool) error {
	if size(r.Harm) == 0 {
		// A sound trail costs no commit.
		if states, err := c.Trail.States(ctx, []store.StateKey{{SenderKey: own, Key: stateKey}}); err != nil || len(states) == 0 {
			return err
		}
	}
	return c.Writer.ReportAt(ctx, own, func(s source.State, m writer.Moment) []source.Report {
		before, now := check.Load[known](s, stateKey), r.Harm
		if !everything && before.More.Positions > 0 {
			now.More = before.More
		}
		worse := now.More.Positions > 0 && now.More != before.More || !within(now.Damage, before.Damage) || !within(now.Problems, before.Problems)
		if !everything || len(r.Unchecked) > 0 || r.Head.End() <= before.Since {
			now = verify.Harm{Damage: union(before.Damage, now.Damage), Problems: union(before.Problems, now.Problems), More: cmp.Or(now.More, before.More)}
		}
		switch {
		case size(now) == 0:
			s.Set(stateKey, nil)
			return []source.Report{{Kind: event.KindDamage, Over: true}}
		case worse || size(now) != size(before.Harm):
			check.Save(s, stateKey, known{now, m.End})
		}
		return []source.Report{{Kind: event.KindDamage, Detail: describe(now), Evidence: now, Worse: worse}}
	})
}

func within[T comparable](some, all []T) bool { return len(union(all, some)) == len(all) }

func union[T comparable](a, b []T) []T {
	return append(slices.Clone(a), slices.DeleteFunc(slices.Clone(b), func(each T) bool { return slices.Contains(a, each) })...)
}

func describe(h verify.Harm) string {
	var first string
	if len(h.Damage) > 0 {
		first = "at " + h.Damage[0].String()
	} else {
		first = "because " + h.Problems[0]
	}
	if size(h) > 1 {
		return fmt.Sprintf("The stored trail fails its check %s. It fails in %s.", first, words.Plural(size(h)-1, "more way", "more ways"))
	}
	return fmt.Sprintf("The stored trail fails its check %s.", first)
}
