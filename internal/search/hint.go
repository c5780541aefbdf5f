package search

import (
	"context"
	"errors"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/query"
)

// An answer is complete without a hint, so these bound the work that is spent on looking for one.
const (
	hintEvents  = 10_000
	hintBytes   = 16 << 20
	hintTimeout = 3 * time.Second
)

// recordedReads selects the events that record searches. A hint ignores them, because the record
// of a search holds the very word that was searched for.
var recordedReads = query.And{
	query.Column{Name: "source", Pattern: query.Pattern{event.Own}},
	query.Column{Name: "type", Pattern: query.Pattern{"read.", ""}},
}

// HasBareWord reports whether RawHint could have anything to say about q.
func HasBareWord(q *query.Query) bool {
	_, words := alsoInBytes(q.Root)
	return len(words) > 0
}

// RawHint is for a request that matched nothing. It returns a warning if raw: in place of
// the bare words finds an event. If it runs out of room or time, or fails, it returns none.
func RawHint(ctx context.Context, trail Trail, r Request) []event.Warning {
	wider, words := alsoInBytes(r.Query.Root)
	if len(words) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, hintTimeout)
	defer cancel()
	r.Query = &query.Query{Root: query.And{wider, query.Not{Node: recordedReads}}}
	candidates, err := r.hintCandidates(ctx, trail)
	if err != nil {
		return nil
	}
	var warnings []event.Warning
	// An error leaves no warning, and the answer itself stands.
	_ = r.visitMatches(ctx, trail, candidates, func(e *event.Event) error {
		word := missingWord(ctx, trail, e, words)
		if word == "" {
			return nil
		}
		warnings = append(warnings, event.WordOnlyInBytes{Word: word})
		return errEnough
	})
	return warnings
}

// hintCandidates returns the newest events that the sieves and the columns allow.
func (r Request) hintCandidates(ctx context.Context, trail Trail) ([]event.Event, error) {
	r, err := r.narrowed(ctx, trail)
	if err != nil {
		return nil, err
	}
	var candidates []event.Event
	size := 0
	err = trail.Newest(ctx, r.filter(), nil, hintEvents, func(e *event.Event) error {
		size += e.Span.Length + len(e.Text)
		if size > hintBytes {
			return errEnough
		}
		candidates = append(candidates, *e)
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return candidates, err
}

// missingWord returns the first of the words that is in e's bytes and not in its text, or "".
func missingWord(ctx context.Context, trail Trail, e *event.Event, words []string) string {
	raw, _, err := trail.Bytes(ctx, e)
	if err != nil {
		return ""
	}
	text := query.Fold(e.Text)
	bytes := query.Fold(string(raw))
	for _, word := range words {
		if strings.Contains(bytes, word) && !strings.Contains(text, word) {
			return word
		}
	}
	return ""
}

// alsoInBytes rewrites node so that its bare words also match in the bytes, and lists those
// words. It leaves alone what follows NOT.
func alsoInBytes(node query.Node) (wider query.Node, words []string) {
	rewriteAll := func(nodes []query.Node) []query.Node {
		rewritten := make([]query.Node, len(nodes))
		for i, n := range nodes {
			var more []string
			rewritten[i], more = alsoInBytes(n)
			words = append(words, more...)
		}
		return rewritten
	}
	switch n := node.(type) {
	case query.And:
		node = query.And(rewriteAll(n))
	case query.Or:
		node = query.Or(rewriteAll(n))
	case query.Text:
		node = query.Or{n, query.Raw(n)}
		words = []string{n.Needle}
	}
	return node, words
}
