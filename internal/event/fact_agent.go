package event

// This file holds the facts about Cairn's agent. The agent numbers and chains its events. A
// stream is all that it has sent from one state folder.

// A StreamFault is one kind of trouble in one stream.
type StreamFault struct {
	// Numbers are the event numbers at fault.
	Numbers Ranges
	Stream  AgentStream
}

// An AgentStream is how one stream stands.
type AgentStream struct {
	ID    string
	Since Time
	// FollowsAnother says that the host had sent from another state folder before.
	FollowsAnother bool
	// Sent is the highest number that the agent says it has sent.
	Sent int64
	// Missing numbers never arrived, the chain fails after each Broken one, and Reused ones were
	// given to two events.
	Missing, Broken, Reused Ranges
}

// Whole reports whether every check of the stream has passed.
func (s AgentStream) Whole() bool { return len(s.Missing)+len(s.Broken)+len(s.Reused) == 0 }

// StreamFaults lists the streams of a host that have one kind of trouble, oldest first.
type StreamFaults []StreamFault

// Evidence implements Fact.
func (faults StreamFaults) Evidence() any {
	byStream := map[string]Extent{}
	for _, fault := range faults {
		byStream[fault.Stream.ID] = fault.Numbers.Extent()
	}
	return map[string]any{"streams": byStream}
}

// AgentGap says that events which the agent sent did not arrive.
type AgentGap struct{ StreamFaults }

// AgentChainBreak says that the agent's hash chain fails, or that it began a new one.
type AgentChainBreak struct{ StreamFaults }

// AgentRollback says that the agent gave the same numbers to other events.
type AgentRollback struct{ StreamFaults }

// An AgentLoss is an event in which the agent says that it missed log data. It is counted in a
// Tally. Package quote looks up its text.
type AgentLoss struct {
	Position int64 `json:"position"`
}
