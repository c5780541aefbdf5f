package corvo

import (
	"fmt"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

// fault joins what is wrong in each stream. say words one stream's part.
func (all streams) fault(kind event.FindingKind, of func(*stream) event.Ranges, say func(*stream, event.Ranges) string) check.Fault {
	f := check.Fault{Kind: kind}
	for _, s := range all {
		for _, run := range of(s) {
			f.Where.Add(s.Index<<numberBits+run[0], s.Index<<numberBits+run[1])
		}
	}
	f.Describe = func() (string, any) {
		var sentences []string
		evidence := map[string]event.Extent{}
		for _, s := range all {
			if where := of(s); len(where) > 0 {
				sentences, evidence[s.ID] = append(sentences, say(s, where)), where.Extent()
			}
		}
		return strings.Join(sentences[max(len(sentences)-3, 0):], " "), map[string]any{"streams": evidence}
	}
	return f
}

// breaks holds each number after which the chain fails. A stream that is not the
// host's first fails at 0.
func (s *stream) breaks() (where event.Ranges) {
	where = append(where, s.Broken...)
	if s.Index > 0 {
		where.Set(0, true)
	}
	return where
}

func (all streams) faults() []check.Fault {
	gap := all.fault(event.KindGap, (*stream).missing, func(_ *stream, where event.Ranges) string {
		return fmt.Sprintf("%s that the agent sent did not arrive: number %s. Run `cairn agent dead-letters` and `cairn agent resend` on the host.",
			words.Plural(where.Count(), "event", "events"), words.Ranges(where))
	})
	broken := all.fault(event.KindChainBreak, (*stream).breaks, func(s *stream, _ event.Ranges) string {
		var said []string
		if s.Index > 0 {
			said = append(said, fmt.Sprintf("At %s an agent began with a new state folder. Either the old one was wiped, "+
				"with whatever it had not yet sent, or two machines share this name.", words.Time(s.Since)))
		}
		if len(s.Broken) > 0 {
			said = append(said, fmt.Sprintf("The batch that ends at number %s is not what the agent's chain covers.", words.Ranges(s.Broken)))
		}
		return strings.Join(said, " ")
	})
	rollback := all.fault(event.KindRollback, func(s *stream) event.Ranges { return s.Reused }, func(_ *stream, where event.Ranges) string {
		return fmt.Sprintf("The agent used number %s again for other events, so the host was restored from a snapshot, or cloned. "+
			"All the events are stored.", words.Ranges(where))
	})
	for _, s := range all {
		rollback.Times += s.Rollbacks
	}
	return []check.Fault{gap, broken, rollback}
}

// standing is that of the stream which has just delivered.
func (s *stream) standing() check.Standing {
	standing := check.Standing{From: 1, To: s.Sent, Whole: len(s.missing())+len(s.Broken)+len(s.Reused) == 0}
	if standing.Whole {
		standing.Summary = fmt.Sprintf("proven from the agent's event 1 to %d", s.Sent)
	} else {
		standing.Summary = fmt.Sprintf("checked from the agent's event 1 to %d: %d missing, %d broken links, %d numbers reused",
			s.Sent, s.missing().Count(), s.Broken.Count(), s.Reused.Count())
	}
	if s.Index > 0 {
		standing.Summary += ", since " + words.Time(s.Since)
	}
	return standing
}
