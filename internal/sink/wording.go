package sink

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

// A wording decides what a notice says of an event or a finding. A chat or an inbox has
// more readers than the trail, and no redaction reaches it. So whatever may hold a
// command line or a password is left out, unless the sink asks for it.
type wording struct {
	trail Trail
	// home starts each link.
	home string
	// quote lets a notice repeat what senders wrote.
	quote bool
}

// plainKinds are the findings whose detail has only numbers, times and names. Any other
// kind may repeat a piece of a record, such as an id or what a parser stumbled on.
var plainKinds = map[event.FindingKind]bool{
	event.KindGap: true, event.KindRollback: true, event.KindSilent: true, event.KindClockSkew: true, event.KindOversize: true,
	event.KindLedgerBreak: true, event.KindOutage: true, event.KindLowDisk: true, event.KindWitness: true, event.KindUndated: true,
}

// A firing is the part of a rule's evidence that a notice needs.
type firing struct {
	Position int64
	// Group is in findings that format 1 stored. Their detail repeats it, and it can be any column.
	Group string
}

// describe also returns the name under which a digest counts the event.
func (w wording) describe(r search.Record) (it item, sort string, isFinding bool) {
	change, isFinding := strings.CutPrefix(r.Type, event.FindingType)
	if !isFinding || r.Source != event.Own {
		sender := r.SenderKey().Label()
		it = item{headline: "Event", subject: sender, link: fmt.Sprint(w.home, "/events/", r.Position), about: new(r.Position), facts: w.facts(r.Event)}
		return it, "from " + sender, false
	}

	// The columns say enough if the bytes are damaged or erased, and the evidence is then empty.
	var stored struct{ Evidence json.RawMessage }
	_ = json.Unmarshal(r.Bytes, &stored)
	name, detail, _ := strings.Cut(r.Text, " "+change+": ")
	kind := event.FindingKind(name)
	if kind == event.KindRule && change == "updated" {
		change = "matched again"
	}
	it = w.finding(kind, detail, stored.Evidence)
	it.headline, it.subject, it.link = words.FindingHeadline(kind, change), r.Target, w.home+"/findings/"+url.PathEscape(r.ID)
	if strings.HasSuffix(change, "opened") {
		it.advice = words.Advice(kind)
	}
	sort = name + " " + change
	if kind == event.KindRule {
		sort += " on " + r.Target
	}
	return it, sort, true
}

// finding returns an item with as much of a finding's detail as may be told.
func (w wording) finding(kind event.FindingKind, detail string, evidence json.RawMessage) (it item) {
	plain := plainKinds[kind]
	if kind == event.KindRule {
		var firings event.Tally[firing]
		err := json.Unmarshal(evidence, &firings)
		if err == nil && len(firings.Latest) > 0 {
			latest := firings.Latest[len(firings.Latest)-1]
			it.about, plain = &latest.Position, latest.Group == ""
		}
	}
	if plain || w.quote {
		it.detail = detail
	}
	return it
}

// facts says what type an event has, who acted and from where, such as
// "user_login (failure) by pat from 192.0.2.7".
func (w wording) facts(e *event.Event) string {
	facts := cmp.Or(check.Brief(e.Type), "an event")
	if e.Outcome == event.Failure {
		facts += " (failure)"
	}
	// Only in Cairn's own events is the target sure to be a name. A sender's may be a command or a URL.
	if e.Source == event.Own && e.Target != "" {
		facts += " of " + check.Brief(e.Target)
	}
	if e.Actor != "" {
		facts += " by " + check.Brief(e.Actor)
	}
	address, err := netip.ParseAddr(e.IP)
	if err == nil {
		facts += " from " + address.WithZone("").String()
	}
	if w.quote && e.Text != "" {
		facts += ": " + e.Text
	}
	return facts
}

// lookUp reads the events that items are about as they stand now, so that one which was
// redacted while its notice waited is not told. An item is worth telling even if its event
// cannot be read.
func (w wording) lookUp(ctx context.Context, items []item) {
	for i, it := range items {
		if it.about == nil {
			continue
		}
		e, err := w.trail.Event(ctx, *it.about)
		if err != nil {
			continue
		}
		items[i].facts = w.facts(e)
		if sender := e.SenderKey().Label(); sender != it.subject {
			items[i].facts = "On " + sender + ", " + items[i].facts
		}
	}
}
