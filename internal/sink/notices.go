package sink

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/time/rate"

	"cairn/internal/check"
	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/terminal"
)

// A notice is a message for people, before a channel has dressed it.
type notice struct {
	title string
	items []item
	// checkpoint is a signed note to keep, in a summary.
	checkpoint string
}

// An item is one thing that happened. Only the headline and the advice are Cairn's
// own words throughout.
type item struct {
	headline, subject, detail, advice, link string
	// cause is the position of the event that met a rule, or nil.
	cause *int64
}

// A channel brings a notice to people.
type channel interface {
	tell(context.Context, notice) error
	close()
}

const (
	// burst is how many notices go at once, before the rest wait for a digest.
	burst = 3
	// shown is how many events a notice shows, and counted how many sorts it counts apart.
	shown, counted = 10, 20
)

// notices is the outlet of the kinds that tell people. It is never full: past the
// first few events it only counts.
type notices struct {
	channel
	trail   *store.Reader
	home    string
	limiter *rate.Limiter

	items  []item
	counts map[string]int
	total  int
	// allFindings says where the digest's link leads. first is the earliest arrival.
	allFindings bool
	first       event.Time
	q           string
}

func newNotices(w *way, o Options, c channel) *notices {
	return &notices{channel: c, trail: o.Trail, home: o.PublicURL, q: w.Q, limiter: rate.NewLimiter(rate.Every(w.Digest), burst)}
}

func (n *notices) take(r search.Record) bool {
	it, sort, isFinding := describe(r, n.home)
	if n.total == 0 {
		n.counts, n.allFindings, n.first = map[string]int{}, true, r.ReceivedAt
	}
	if n.counts[sort] == 0 && len(n.counts) >= counted {
		sort = "of other sorts"
	}
	n.counts[sort]++
	n.total, n.allFindings = n.total+1, n.allFindings && isFinding
	// In a storm of one sort, the first of another is what must not drown.
	if len(n.items) < shown || n.counts[sort] == 1 {
		n.items = append(n.items, it)
	}
	return true
}

// describe also returns the name under which a digest counts the event.
func describe(e search.Record, home string) (it item, sort string, isFinding bool) {
	change, isFinding := strings.CutPrefix(e.Type, event.FindingType)
	if !isFinding || e.Source != event.Own {
		detail := e.Text
		if e.Actor != "" {
			detail = e.Actor + ": " + detail
		}
		return item{headline: "Event", subject: e.SenderKey().Label(), detail: detail, link: fmt.Sprint(home, "/events/", e.Position)},
			"from " + e.SenderKey().Label(), false
	}
	kind, detail, _ := strings.Cut(e.Text, " "+change+": ")
	if kind == string(event.KindRule) && change == "updated" {
		change = "matched again"
	}
	it = item{headline: capital(kind) + " finding " + change, subject: e.Target, detail: detail, link: home + "/findings/" + url.PathEscape(e.ID)}
	if strings.HasSuffix(change, "opened") {
		it.advice = event.FindingKind(kind).Advice()
	}
	if sort = kind + " " + change; kind == string(event.KindRule) {
		sort += " on " + e.Target
		var f struct {
			Evidence check.Tally[struct{ Position int64 }]
		}
		if json.Unmarshal(e.Bytes, &f) == nil && len(f.Evidence.Latest) > 0 {
			it.cause = &f.Evidence.Latest[len(f.Evidence.Latest)-1].Position
		}
	}
	return it, sort, true
}

func capital(kind string) string {
	words := strings.ReplaceAll(kind, "_", " ")
	return strings.ToUpper(words[:min(len(words), 1)]) + words[min(len(words), 1):]
}

func (n *notices) empty() bool { return n.total == 0 }

// ready waits to catch up, so that a backlog is one digest.
func (n *notices) ready(caughtUp bool) bool { return caughtUp && n.limiter.Tokens() >= 1 }

func (n *notices) send(ctx context.Context) error {
	for i, it := range n.items {
		if it.cause == nil {
			continue
		}
		// The finding is worth telling even if its event cannot be read.
		if e, err := n.trail.Event(ctx, *it.cause); err == nil {
			n.items[i].detail, n.items[i].cause = strings.TrimSuffix(it.detail, ".")+": "+e.Text, nil
		}
	}
	if err := n.tell(ctx, n.notice()); err != nil {
		return err
	}
	n.limiter.Allow()
	n.items, n.total = nil, 0
	return nil
}

func (n *notices) reset() {
	n.items, n.total = nil, 0
	n.close()
}

func (n *notices) notice() notice {
	if n.total == 1 {
		return notice{title: n.items[0].headline + " on " + n.items[0].subject, items: n.items}
	}
	items := slices.Clone(n.items)
	for i := range items {
		items[i].advice = ""
	}
	title := check.Plural(n.total, "event", "events")
	if n.allFindings {
		title = check.Plural(n.total, "change to findings", "changes to findings")
	}
	if n.total > len(items) {
		var counts []string
		for _, sort := range slices.SortedFunc(maps.Keys(n.counts), func(a, b string) int { return cmp.Or(n.counts[b]-n.counts[a], strings.Compare(a, b)) }) {
			counts = append(counts, fmt.Sprint(n.counts[sort], " ", sort))
		}
		search := url.Values{"q": {n.q}, "clock": {"received"}, "from": {n.first.String()}}
		items = append(items, item{headline: fmt.Sprint(n.total-len(items), " more are not shown. In all"), detail: strings.Join(counts, ", "),
			link: n.home + "/events?" + search.Encode()})
	}
	return notice{title: title, items: items}
}

// oneLine makes a sender's text short, and unable to start a line or reorder one.
func oneLine(text string, limit int) string {
	return event.Shorten(terminal.Safe(event.Shorten(text, limit)), limit)
}
