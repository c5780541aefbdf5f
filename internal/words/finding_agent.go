package words

import (
	"fmt"
	"strings"

	"cairn/internal/event"
)

// maxStreamsNamed is the most streams that a finding's detail speaks of. Its evidence has all.
const maxStreamsNamed = 3

// latestStreams joins what describe says of each of the latest streams.
func latestStreams(faults event.StreamFaults, describe func(event.StreamFault) string) string {
	var sentences []string
	for _, fault := range faults[max(len(faults)-maxStreamsNamed, 0):] {
		sentences = append(sentences, describe(fault))
	}
	return strings.Join(sentences, " ")
}

func agentGap(f event.StreamFault) string {
	return fmt.Sprintf("%s that the agent sent did not arrive: number %s. Run `cairn agent dead-letters` and `cairn agent resend` on the host.",
		Plural(f.Numbers.Count(), "event", "events"), Ranges(f.Numbers))
}

func agentChainBreak(f event.StreamFault) string {
	var sentences []string
	if f.Stream.FollowsAnother {
		sentences = append(sentences, fmt.Sprintf("At %s an agent began with a new state folder. Either the old one was wiped, "+
			"with whatever it had not yet sent, or two machines share this name.", Time(f.Stream.Since)))
	}
	if len(f.Stream.Broken) > 0 {
		sentences = append(sentences, fmt.Sprintf("The batch that ends at number %s is not what the agent's chain covers.", Ranges(f.Stream.Broken)))
	}
	return strings.Join(sentences, " ")
}

func agentRollback(f event.StreamFault) string {
	return fmt.Sprintf("The agent used number %s again for other events, so the host was restored from a snapshot, or cloned. "+
		"All the events are stored.", Ranges(f.Numbers))
}

func agentLosses(tally event.Tally[event.AgentLoss]) string {
	return fmt.Sprintf("The agent has lost its place in the log %s. The latest is at position %d.",
		Plural(tally.Count, "time", "times"), tally.Newest().Position)
}

// AgentStanding says in a phrase how far an agent's proofs reach.
func AgentStanding(s event.AgentStream) string {
	phrase := fmt.Sprintf("proven from the agent's event 1 to %d", s.Sent)
	if !s.Whole() {
		phrase = fmt.Sprintf("checked from the agent's event 1 to %d: %d missing, %d broken links, %d numbers reused",
			s.Sent, s.Missing.Count(), s.Broken.Count(), s.Reused.Count())
	}
	if s.FollowsAnother {
		phrase += ", since " + Time(s.Since)
	}
	return phrase
}
