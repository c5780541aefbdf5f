package corvo

import (
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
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
	// A retry is not marked as a duplicate if retention has dropped the first try. It is
	// recognised by its chain hash instead.
	isRetry := b.Again || s.Edges[b.last] == b.hash
	reused := false
	var losses []event.AgentLoss
	for _, e := range a.Events {
		n, numbered := e.Claim.(number)
		if !numbered || e.Novelty == source.Duplicate {
			continue
		}
		if s.Seen.Has(int64(n)) && !isRetry {
			reused = true
		}
		if e.Type == Loss {
			losses = append(losses, event.AgentLoss{Position: e.StoredAt})
		}
	}
	if reused {
		s.rollBack(b.First)
	}
	s.add(b)
	check.Save(state, streamsKey, all)
	check.Save(state, check.StandingKey, s.standing())

	reports := check.ReportChanges(state, a, all.faults()...)
	return append(reports, check.Count(state, event.KindMissing, losses...)...)
}

// streams are a host's, oldest first.
type streams []*stream

// find returns the stream with this id, and starts one if there is none. To make room it
// forgets the oldest stream that misses nothing, or else the oldest.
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
	s.Seen = s.Seen.Minus(event.Between(first, s.Sent))
	s.Sent = first - 1
	maps.DeleteFunc(s.Edges, func(n int64, _ string) bool { return n >= first-1 })
}

// add takes in a batch, and checks the hashes at its two ends against those of its neighbours.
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
	// A hash is still needed only at the end of the stream, and on each side of a hole.
	maps.DeleteFunc(s.Edges, func(n int64, _ string) bool { return n != s.Sent && s.Seen.Has(n) == s.Seen.Has(n+1) })
}
