package corvo

import (
	"slices"

	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

// faults returns what is wrong with a host, over all of its streams.
func (all streams) faults() []check.Fault {
	gap := check.Fault{Kind: event.KindGap, Where: all.combine((*stream).missing), Fact: func() event.Fact {
		return event.AgentGap{StreamFaults: all.list((*stream).missing)}
	}}
	broken := check.Fault{Kind: event.KindChainBreak, Where: all.combine((*stream).breaks), Fact: func() event.Fact {
		return event.AgentChainBreak{StreamFaults: all.list((*stream).breaks)}
	}}
	rollback := check.Fault{Kind: event.KindRollback, Where: all.combine((*stream).reused), Fact: func() event.Fact {
		return event.AgentRollback{StreamFaults: all.list((*stream).reused)}
	}}
	for _, s := range all {
		rollback.Times += s.Rollbacks
	}
	return []check.Fault{gap, broken, rollback}
}

// combine puts each stream's numbers at fault into one set. The stream's index goes in the high
// bits, which keeps the streams apart.
func (all streams) combine(atFault func(*stream) event.Ranges) (combined event.Ranges) {
	for _, s := range all {
		offset := s.Index << numberBits
		for _, run := range atFault(s) {
			combined.Add(offset+run[0], offset+run[1])
		}
	}
	return combined
}

// list returns the streams that have numbers at fault.
func (all streams) list(atFault func(*stream) event.Ranges) (faults event.StreamFaults) {
	for _, s := range all {
		if numbers := atFault(s); len(numbers) > 0 {
			faults = append(faults, event.StreamFault{Numbers: numbers, Stream: s.summary()})
		}
	}
	return faults
}

// breaks returns each number after which the chain fails. A stream that is not the
// host's first fails at 0.
func (s *stream) breaks() event.Ranges {
	where := slices.Clone(s.Broken)
	if s.Index > 0 {
		where.Set(0, true)
	}
	return where
}

func (s *stream) reused() event.Ranges { return s.Reused }

func (s *stream) summary() event.AgentStream {
	return event.AgentStream{
		ID: s.ID, Since: s.Since, FollowsAnother: s.Index > 0, Sent: s.Sent,
		Missing: s.missing(), Broken: s.Broken, Reused: s.Reused,
	}
}

// standing returns the host's standing, which is that of the stream that has just delivered.
func (s *stream) standing() check.Standing {
	summary := s.summary()
	return check.Standing{Summary: words.AgentStanding(summary), From: 1, To: s.Sent, Whole: summary.Whole()}
}
