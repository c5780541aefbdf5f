package corvo

import (
	"fmt"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

// batches follows the numbered events of a host's agent. Other senders of this
// kind have no proof, and cost it nothing.
type batches struct{}

const (
	streamsKey = "streams"
	maxStreams = 32
)

// A stream is what has arrived from one state folder.
type stream struct {
	ID string `json:"id"`
	// Index counts the streams that came before it.
	Index int64      `json:"index"`
	Since event.Time `json:"since"`
	// Sent is the highest number that the agent says it has sent.
	Sent   int64        `json:"sent"`
	Seen   event.Ranges `json:"seen,omitempty"`
	Broken event.Ranges `json:"broken,omitempty"`
	Reused event.Ranges `json:"reused,omitempty"`
	// Rollbacks counts the times that numbers were reused.
	Rollbacks int64 `json:"rollbacks,omitempty"`
	// Edges holds the chain after each number at which a later batch can join.
	Edges map[int64]string `json:"edges"`
}

func batchOf(a source.Arrival) (b *batchClaim) {
	if len(a.Events) > 0 {
		b, _ = a.Events[0].Claim.(*batchClaim)
	}
	return b
}

// Needs implements source.Checker.
func (batches) Needs(a source.Arrival) []string {
	if batchOf(a) == nil {
		return nil
	}
	return []string{streamsKey, check.ReportedKey, check.StandingKey}
}

// Check implements source.Checker.
func (batches) Check(state source.State, a source.Arrival) []source.Report {
	b := batchOf(a)
	if b == nil {
		return nil
	}
	all := check.Load[streams](state, streamsKey)
	s := all.find(b.Stream, a.At)
	var losses []loss
	// A retry is no duplicate if retention has dropped the first try, but its chain is known.
	again, reused := b.Again || s.Edges[b.last] == b.hash, false
	for _, e := range a.Events {
		if n, numbered := e.Claim.(number); numbered && e.Novelty != source.Duplicate {
			reused = reused || s.Seen.Has(int64(n)) && !again
			if e.Type == Loss {
				losses = append(losses, loss{e.StoredAt})
			}
		}
	}
	if reused {
		s.rollBack(b.First)
	}
	s.add(b)
	check.Save(state, streamsKey, all)
	check.Save(state, check.StandingKey, s.standing())
	return append(check.Settle(state, a, all.faults()...), check.Count(state, event.KindMissing, losses, describeLosses)...)
}

// A loss is an event in which the agent says that it missed log data. Package quote looks up its text.
type loss struct {
	Position int64 `json:"position"`
}

func describeLosses(total int64, latest loss) string {
	return fmt.Sprintf("The agent has lost its place in the log %s. The latest is at position %d.",
		words.Plural(total, "time", "times"), latest.Position)
}

// streams are a host's, oldest first.
type streams []*stream

func (all *streams) find(id string, now event.Time) *stream {
	if i := slices.IndexFunc(*all, func(s *stream) bool { return s.ID == id }); i >= 0 {
		return (*all)[i]
	}
	s := &stream{ID: id, Since: now, Edges: map[int64]string{}}
	if len(*all) > 0 {
		s.Index = (*all)[len(*all)-1].Index + 1
	}
	if len(*all) == maxStreams {
		i := max(slices.IndexFunc(*all, func(s *stream) bool { return len(s.missing()) == 0 }), 0)
		*all = slices.Delete(*all, i, i+1)
	}
	*all = append(*all, s)
	return s
}

func (s *stream) missing() event.Ranges { return event.Between(1, s.Sent).Minus(s.Seen) }

// rollBack goes on with the branch that has just reused the numbers from first.
func (s *stream) rollBack(first int64) {
	s.Rollbacks++
	s.Reused.Add(first, s.Sent)
	s.Seen, s.Sent = s.Seen.Minus(event.Between(first, s.Sent)), first-1
	maps.DeleteFunc(s.Edges, func(n int64, _ string) bool { return n >= first-1 })
}

func (s *stream) add(b *batchClaim) {
	for n, hash := range map[int64]string{b.First - 1: b.Prev, b.last: b.hash} {
		if known, ok := s.Edges[n]; !ok {
			s.Edges[n] = hash
		} else if known != hash {
			s.Broken.Set(n, true)
		}
	}
	s.Seen.Add(b.First, b.last)
	s.Sent = max(s.Sent, b.last)
	maps.DeleteFunc(s.Edges, func(n int64, _ string) bool { return n != s.Sent && s.Seen.Has(n) == s.Seen.Has(n+1) })
}
