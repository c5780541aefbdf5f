package auditd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/elastic/go-libaudit/v2/aucoalesce"
)

// Unparsed is the record_type of a line that is no record.
const Unparsed = "unparsed"

// An Encoder writes events as elements of a corvo batch.
type Encoder struct {
	// Host is the sender of events that name no node.
	Host string
	// Names, if set, gives the name of a "user" or "group" id on Host, or "".
	// It is asked only where the log itself gives no name.
	Names func(kind, id string) string
}

// Append appends g's element, which is one line of JSON without an ending.
func (enc Encoder) Append(dst []byte, g *Group) []byte {
	el := element{V: 1, ID: cmp.Or(g.Stamp, "0.000:0") + g.Suffix, Host: cmp.Or(g.Node, enc.Host)}
	if g.Unparsed() {
		el.Event = unparsed(g)
	} else {
		d := decoders.Get().(*decoder)
		defer d.release()
		e, lead := d.decode(g)
		n := names{known: map[account]string{}}
		if g.Node == "" || g.Node == enc.Host {
			n.lookUp = enc.Names
		}
		n.learn(e, d.enriched)
		n.apply(e)
		summarise(e, n)
		el.Event = event{Event: e, Time: e.Timestamp, Type: strings.ToLower(string(lead.name))}
	}
	if slices.ContainsFunc(g.Lines, func(line []byte) bool { return !utf8.Valid(line) }) {
		el.RawBase64 = g.Lines
	} else {
		for _, line := range g.Lines {
			el.Raw = append(el.Raw, string(line))
		}
	}
	out := bytes.NewBuffer(dst)
	w := json.NewEncoder(out)
	w.SetEscapeHTML(false)
	_ = w.Encode(el)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

type element struct {
	V         int      `json:"v"`
	ID        string   `json:"id"`
	Host      string   `json:"host"`
	Event     event    `json:"event"`
	Raw       []string `json:"raw,omitempty"`
	RawBase64 [][]byte `json:"raw_base64,omitempty"`
}

type event struct {
	Time time.Time `json:"@timestamp,omitzero"`
	Type string    `json:"record_type"`
	*aucoalesce.Event
}

func unparsed(g *Group) event {
	e := event{Type: Unparsed, Event: &aucoalesce.Event{Result: "unknown"}}
	e.Summary.Action, e.Summary.Object.Secondary = "unparsed-line", string(g.Lines[0])
	if millis, _, ok := parseStamp([]byte(g.Stamp)); ok {
		e.Time = time.UnixMilli(millis).UTC()
	}
	return e
}
