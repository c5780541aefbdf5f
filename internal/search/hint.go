package search

import (
	"context"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/query"
)

// An answer is complete without a hint, so these bound the work that is spent on looking for one.
const (
	hintEvents  = 100
	hintTimeout = 3 * time.Second
)

// recordedReads selects the events that record searches. A hint ignores them, because the record
// of a search holds the very word that was searched for.
var recordedReads = query.And{
	isOwn,
	query.Column{Name: "type", Pattern: query.Pattern{"read.", ""}},
}

// RawHint is for a request that matched nothing. It returns a warning if raw: in place of
// the bare words finds an event. If it runs out of time, or fails, it returns none.
func RawHint(ctx context.Context, v *View, r Request, vocabulary query.Vocabulary) []event.Warning {
	words := r.Query.BareWords()
	if len(words) == 0 {
		return nil
	}
	wider, err := vocabulary.Parse(r.Query.Wider())
	if err != nil {
		return nil // A query that is near a limit may have no wider form.
	}
	ctx, cancel := context.WithTimeout(ctx, hintTimeout)
	defer cancel()
	r.Query = &query.Query{Root: query.And{wider.Root, query.Not{Node: recordedReads}}}
	var warnings []event.Warning
	// An error leaves no warning, and the answer itself stands.
	_ = Newest(ctx, v, r, nil, hintEvents, func(e *event.Event) error {
		word := missingWord(ctx, v, e, words)
		if word == "" {
			return nil
		}
		warnings = append(warnings, event.WordOnlyInBytes{Word: word})
		return errEnough
	})
	return warnings
}

// missingWord returns the first of the words that is in e's bytes and not in its text, or "".
func missingWord(ctx context.Context, v *View, e *event.Event, words []string) string {
	raw, _, err := v.Bytes(ctx, e)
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

// FindsMore reports whether wider matches an event that r does not. If it runs out of time, or
// fails, it reports false.
func FindsMore(ctx context.Context, v *View, r Request, wider *query.Query) (found bool) {
	ctx, cancel := context.WithTimeout(ctx, hintTimeout)
	defer cancel()
	r.Query = &query.Query{Root: query.And{query.Not{Node: recordedReads}, query.Not{Node: r.Query.Root}, wider.Root}}
	_ = Newest(ctx, v, r, nil, 1, func(*event.Event) error {
		found = true
		return nil
	})
	return found
}
