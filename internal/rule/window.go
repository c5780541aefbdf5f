package rule

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/source"
	"cairn/internal/source/check"
)

const (
	// maxHeld bounds the events that one rule remembers.
	maxHeld = 10 * config.MaxCount
	// lateness is how long past its window a group waits for stragglers.
	lateness = time.Hour
)

// A window remembers the matches that have not yet met a rule. It goes by when they
// occurred, or a day's events that arrive together would look like a burst.
type window struct {
	// Rule tells whether the rule has changed since these were counted.
	Rule string `json:"rule"`
	// Groups go by a keyed hash, so that the state cannot confirm a guess at a redacted event.
	Groups map[string]*group `json:"keyed_groups"`
	// Unkeyed is where a trail from format 1 has them, by their digest alone.
	Unkeyed map[string]*group `json:"groups,omitempty"`
}

type group struct {
	// Times are in order. Heard is the latest arrival.
	Times []int64 `json:"times"`
	Heard int64   `json:"heard"`
}

// completing adds matches to the rule's window, and returns those that complete a count.
func completing(r config.Rule, s source.State, secret []byte, matches []search.Record) (last []search.Record) {
	w := loadWindow(r, s)
	for _, m := range matches {
		group, counts := groupOf(r, m.Event)
		if counts && w.add(r, keyed(secret, digest(group)), m.Event) {
			last = append(last, m)
		}
	}
	w.save(r, s, matches[len(matches)-1].ReceivedAt)
	return last
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

func keyed(secret []byte, digest string) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(digest))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:12])
}

// keyWindow gives keyed hashes to the groups of a window from format 1. Their counts go on.
func keyWindow(s source.State, secret []byte) {
	w := check.Load[window](s, windowKey)
	if w.Unkeyed == nil {
		return
	}
	w.Groups = map[string]*group{}
	for digest, g := range w.Unkeyed {
		w.Groups[keyed(secret, digest)] = g
	}
	w.Unkeyed = nil
	check.Save(s, windowKey, w)
}

func loadWindow(r config.Rule, s source.State) *window {
	definition := fmt.Sprint(r.Q, "\x00", r.Count, r.Window)
	for _, c := range r.By {
		definition += " " + c.Name
	}
	if w := check.Load[window](s, windowKey); w.Rule == digest(definition) && w.Groups != nil {
		return &w
	}
	return &window{Rule: digest(definition), Groups: map[string]*group{}}
}

// groupOf returns the query that picks out an event's group. An event that lacks one of
// the columns is in none: failures from unknown addresses are not from one address.
func groupOf(r config.Rule, e *event.Event) (q string, ok bool) {
	terms := make([]string, len(r.By))
	for i, c := range r.By {
		if *c.Field(e) == "" {
			return "", false
		}
		terms[i] = c.Name + ":" + query.Quote(*c.Field(e))
	}
	return strings.Join(terms, " "), true
}

// add reports whether e completes a count. The events of that count are then spent.
func (w *window) add(r config.Rule, key string, e *event.Event) bool {
	at := int64(e.OccurredAt)
	g := cmp.Or(w.Groups[key], &group{})
	i, _ := slices.BinarySearch(g.Times, at)
	w.Groups[key], g.Times, g.Heard = g, slices.Insert(g.Times, i, at), int64(e.ReceivedAt)
	for first := max(i-r.Count+1, 0); first <= i && first+r.Count <= len(g.Times); first++ {
		if g.Times[first+r.Count-1]-g.Times[first] <= r.Window.Microseconds() {
			g.Times = slices.Delete(g.Times, first, first+r.Count)
			return true
		}
	}
	// A steady trickle must not fill the window. What lies furthest from the newcomer
	// goes, so that events with a wrong clock cannot crowd out the rest.
	if last := len(g.Times) - 1; last >= 2*r.Count {
		if at-g.Times[0] > g.Times[last]-at {
			g.Times = g.Times[1:]
		} else {
			g.Times = g.Times[:last]
		}
	}
	return false
}

// save forgets the groups that have gone quiet, and past maxHeld the quietest too.
func (w *window) save(r config.Rule, s source.State, now event.Time) {
	held := 0
	newestFirst := func(a, b string) int {
		return cmp.Or(cmp.Compare(w.Groups[b].Heard, w.Groups[a].Heard), strings.Compare(a, b))
	}
	for _, key := range slices.SortedFunc(maps.Keys(w.Groups), newestFirst) {
		g := w.Groups[key]
		held += len(g.Times)
		if held > maxHeld || len(g.Times) == 0 || now.Sub(event.Time(g.Heard)) > r.Window+lateness {
			delete(w.Groups, key)
		}
	}
	check.Save(s, windowKey, w)
}
