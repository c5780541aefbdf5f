package auditd

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/elastic/go-libaudit/v2/aucoalesce"
)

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
	d := decoders.Get().(*decoder)
	defer d.release()
	w := writer{dst, d.orders}
	w.open("", '{')
	w.number("v", 1)
	w.text("id", cmp.Or(g.Stamp, "0.000:0")+g.Suffix)
	w.text("host", cmp.Or(g.Node, enc.Host))
	if g.Unparsed() {
		w.event(unparsed(g), "unparsed")
	} else {
		e, lead, verdict := d.decode(g)
		summariseFile(e)
		verdict.apply(e)
		n := names{known: map[account]string{}}
		if g.Node == "" || g.Node == enc.Host {
			n.lookUp = enc.Names
		}
		n.learn(e, d.enriched)
		n.apply(e)
		summarise(e, n)
		w.event(e, strings.ToLower(string(lead.name)))
	}
	w.raw(g.Lines)
	w.close('}')
	return w.out[:len(w.out)-1]
}

func unparsed(g *Group) *aucoalesce.Event {
	e := &aucoalesce.Event{Result: "unknown"}
	e.Summary.Action, e.Summary.Object.Secondary = "unparsed-line", string(g.Lines[0])
	if millis, _, ok := parseStamp([]byte(g.Stamp)); ok {
		e.Timestamp = time.UnixMilli(millis).UTC()
	}
	return e
}

func (w *writer) raw(lines [][]byte) {
	if slices.ContainsFunc(lines, func(line []byte) bool { return !utf8.Valid(line) }) {
		w.open("raw_base64", '[')
		for _, line := range lines {
			w.out = quote(w.out, base64.StdEncoding.EncodeToString(line))
		}
	} else {
		w.open("raw", '[')
		for _, line := range lines {
			w.out = quote(w.out, line)
		}
	}
	w.close(']')
}

// event writes what encoding/json would, but for a type that the library does
// not know, and a time that is absent.
func (w *writer) event(e *aucoalesce.Event, recordType string) {
	w.open("event", '{')
	if !e.Timestamp.IsZero() {
		w.text("@timestamp", e.Timestamp.Format(time.RFC3339Nano))
	}
	w.number("sequence", e.Sequence)
	w.text("category", e.Category.String())
	w.text("record_type", recordType)
	w.text("result", e.Result)
	w.text("session", e.Session)
	w.list("tags", e.Tags)
	w.summary(&e.Summary)
	w.open("user", '{')
	w.optional("ids", e.User.IDs)
	w.optional("names", e.User.Names)
	w.optional("selinux", e.User.SELinux)
	w.close('}')
	w.process(&e.Process)
	if e.File != nil {
		w.file(e.File)
	}
	if e.Source != nil {
		w.value("source", e.Source)
	}
	if e.Dest != nil {
		w.value("destination", e.Dest)
	}
	if e.Net != nil {
		w.value("network", e.Net)
	}
	w.optional("data", e.Data)
	if len(e.Paths) > 0 {
		w.open("paths", '[')
		for _, path := range e.Paths {
			w.object("", path)
		}
		w.close(']')
	}
	w.ecs(&e.ECS)
	w.close('}')
}
