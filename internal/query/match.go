package query

import (
	"bytes"
	"slices"
	"sync"

	"cairn/internal/event"
	"cairn/internal/sys/jsonspan"
)

// Match reports whether the event e, whose bytes are raw, satisfies the query.
// Unless NeedsBytes, raw may be nil. Each term costs at most one pass over what
// it searches.
func (q *Query) Match(e *event.Event, raw []byte) bool {
	if q.Root == nil {
		return true
	}
	s := subjects.Get().(*subject)
	defer s.release()
	s.event, s.raw = e, raw
	return q.Root.matches(s)
}

// A subject is the event being matched. Its folded forms are made at most once,
// and are empty until then; their memory serves event after event.
type subject struct {
	event *event.Event
	raw   []byte

	foldedText, foldedRaw []byte
	scratch               []byte
}

var subjects = sync.Pool{New: func() any { return new(subject) }}

func (s *subject) release() {
	const keep = 1 << 20 // one huge event must not pin its buffers
	if cap(s.foldedText)+cap(s.foldedRaw)+cap(s.scratch) > keep {
		return
	}
	s.event, s.raw, s.foldedText, s.foldedRaw = nil, nil, s.foldedText[:0], s.foldedRaw[:0]
	subjects.Put(s)
}

// asBytes converts without allocating. The result lasts until the next call.
func (s *subject) asBytes(text string) []byte {
	s.scratch = append(s.scratch[:0], text...)
	return s.scratch
}

func (n And) matches(s *subject) bool {
	for _, node := range n {
		if !node.matches(s) {
			return false
		}
	}
	return true
}

func (n Or) matches(s *subject) bool {
	for _, node := range n {
		if node.matches(s) {
			return true
		}
	}
	return false
}

func (n Not) matches(s *subject) bool { return !n.Node.matches(s) }

func (n Text) matches(s *subject) bool {
	if len(s.foldedText) == 0 {
		s.foldedText = appendFolded(s.foldedText, s.asBytes(s.event.Text))
	}
	return bytes.Contains(s.foldedText, s.asBytes(n.Needle))
}

func (n Raw) matches(s *subject) bool {
	if len(s.foldedRaw) == 0 {
		s.foldedRaw = appendFolded(s.foldedRaw, s.raw)
	}
	return bytes.Contains(s.foldedRaw, s.asBytes(n.Needle))
}

func (n Column) matches(s *subject) bool {
	column, ok := columns[n.Name]
	return ok && n.Pattern.Match(*column.Field(s.event))
}

func (n JSON) matches(s *subject) bool {
	// The pattern has been cleaned, so a value with a NUL must be too.
	return jsonspan.Any(s.raw, n.Path, func(v jsonspan.Value) bool { return n.Pattern.Match(event.Clean(v.Text())) })
}

func (n ColumnTest) matches(s *subject) bool {
	column, ok := columns[n.Name]
	return ok && n.Test.Match(*column.Field(s.event))
}

func (n JSONTest) matches(s *subject) bool {
	return jsonspan.Any(s.raw, n.Path, func(v jsonspan.Value) bool { return n.Test.Match(event.Clean(v.Text())) })
}

// MayMatch reports whether e's columns allow a match, whatever its bytes are. Unless
// NeedsBytes, it is the same as Match.
func (q *Query) MayMatch(e *event.Event) bool {
	if q.Root == nil {
		return true
	}
	s := subjects.Get().(*subject)
	defer s.release()
	s.event = e
	return s.assuming(q.Root, true)
}

// assuming matches node as if each term about the bytes gave that answer, or the opposite after NOT.
func (s *subject) assuming(node Node, answer bool) bool {
	switch n := node.(type) {
	case And:
		return !slices.ContainsFunc(n, func(each Node) bool { return !s.assuming(each, answer) })
	case Or:
		return slices.ContainsFunc(n, func(each Node) bool { return s.assuming(each, answer) })
	case Not:
		return !s.assuming(n.Node, !answer)
	}
	if readsBytes(node) {
		return answer
	}
	return node.matches(s)
}
