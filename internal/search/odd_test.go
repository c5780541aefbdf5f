package search_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/corvo"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

var oddSeed = flag.Uint64("odd.seed", 1, "the seed of the odd events and of the requests about them")

// An odd makes up events whose bytes are hard to index, and requests about them.
type odd struct {
	*rand.Rand
	t     *testing.T
	trail *trailtest.Trail
	began event.Time
	// serial counts the events so far.
	serial int
}

func newOdd(t *testing.T, seed uint64, tr *trailtest.Trail) *odd {
	return &odd{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, trail: tr, began: tr.Now()}
}

func pick[T any](g *odd, from ...T) T { return from[g.IntN(len(from))] }

var (
	// These are as they are written in JSON.
	oddNames   = []string{"a", "a", "a", "b", "b", "x", `\u0078`, "a.b", "b.x", "", ".", "a.", "é", `\u00e9`, "\xff", `\ud83d`, `\u0000`}
	oddScalars = []string{
		`"x"`, `"zebra"`, `"ZEBRA crossing"`, `""`, `"é"`, `"\u00e9"`, "\"\xff\"", `"\u0000"`, `"\ud83d"`, `"a\/b"`, `"a\nhorse"`, `"\""`,
		`"10.1.2.3"`, `"::ffff:a01:203"`, `"403"`, "403", "403.0", "1e3", "-1", "true", "null", "{}", "[]",
	}
	// These are as they are written in a query.
	oddPaths  = []string{"a", "b", "x", "a.b", "a.a", "a.b.x", "b.x", "é", "\uFFFD", "serial", "long", "rare", "p17", "p8500", "absent", longName}
	oddValues = []string{
		"*", `""`, "x", "zebra", "*EBRA*", "é", "\uFFFD", "a/b", "*horse", "403", "true", "null", "okapi", "*4242*",
		">=403", "10.0.0.0/8", `~"^zeb"`, `~"^$"`,
	}
	oddWords = []string{"zebra", "ZEBRA", "horse", "okapi", "É", "\uFFFD", "10.1.2.3", "n4242", "n17", "u0078", "crossing", "absent"}
	longName = strings.Repeat("name", 70)
)

func (g *odd) value(depth int) string {
	items := make([]string, g.IntN(4))
	switch shape := g.IntN(5); {
	case depth == 0 || shape > 2:
		return pick(g, oddScalars...)
	case shape == 0:
		for i := range items {
			items[i] = g.value(depth - 1)
		}
		return "[" + strings.Join(items, " ,") + "]"
	}
	for i := range items {
		items[i] = g.member(depth - 1)
	}
	return "{" + strings.Join(items, ",") + "}"
}

func (g *odd) member(depth int) string { return `"` + pick(g, oddNames...) + `": ` + g.value(depth) }

func (g *odd) object() string {
	return fmt.Sprintf(`{"serial":"n%d",%s,%s}`, g.serial, g.member(2), g.member(2))
}

func (g *odd) document() string {
	object := g.object()
	// The rare ones are in few blocks, so that the sieve rules the others out.
	switch g.IntN(1500) {
	case 0:
		return `{"rare":"okapi"}`
	case 1:
		return `{"rare":"ok\u0061pi"}`
	case 2:
		return `{"long":"` + strings.Repeat("long ", 60_000) + `horse"}`
	}
	switch g.IntN(60) {
	case 0:
		return pick(g, "", "zebra \x00\xff", "null", `"x"`, "\uFEFF"+object, object+" x", object[:len(object)-1])
	case 1:
		return " [" + object + ",[" + g.object() + "]]\n"
	case 2:
		return `{"` + longName + `":"x","long":` + g.value(1) + "}"
	}
	return object
}

// time often lies on the edge of an hour, or just beside it.
func (g *odd) time(centre event.Time) event.Time {
	within := pick(g, 0, 0, -time.Microsecond, time.Microsecond, time.Duration(g.IntN(3600))*time.Second)
	return centre.Add(time.Duration(g.IntN(13)-6)*time.Hour + within)
}

func (g *odd) columns() event.Event {
	g.serial++
	return event.Event{
		Sender: pick(g, "web1", "web2", "É"), ID: fmt.Sprint("n", g.serial), Type: pick(g, "login", "exec", "private", ""),
		Actor: pick(g, values...), Exe: fmt.Sprint("n", g.serial), IP: pick(g, "", "10.1.2.3", "2001:db8::1"),
		Outcome: pick(g, "", event.Success, event.Failure), OccurredAt: g.time(noon),
		Text: pick(g, "", "Zebra", "é\x00", "a horse") + pick(g, "", fmt.Sprint(" n", g.serial)),
	}
}

// deliver stores one delivery, with an event for each document.
func (g *odd) deliver(name string, documents ...string) {
	d := &event.Delivery{Source: name, Kind: "corvo", Via: event.ViaHTTP}
	var events []source.Event
	for _, document := range documents {
		e := g.columns()
		e.Span = event.Span{Start: len(d.Body), Length: len(document)}
		d.Body = append(d.Body, document+"\n"...)
		events = append(events, source.Event{Event: e})
	}
	g.trail.Submit(g.trail.Writer.Prepare(d, events, corvo.Kind{}.Checker()))
}

func (g *odd) send(name string, events int) {
	for events > 0 {
		documents := make([]string, min(events, 1+g.IntN(700)))
		for i := range documents {
			g.serial++
			documents[i] = g.document()
		}
		g.deliver(name, documents...)
		events -= len(documents)
	}
}

// sendManyPaths stores an event with more paths than an index follows.
func (g *odd) sendManyPaths(name string) {
	var members []string
	for i := range 9000 {
		members = append(members, fmt.Sprintf(`"p%d":"x"`, i))
	}
	g.deliver(name, "{"+strings.Join(members, ",")+"}")
}

// sendPrivate stores events of Cairn's own, some of which the scope limited withholds.
func (g *odd) sendPrivate(events int) {
	own := make([]writer.Own, events)
	for i := range own {
		own[i] = writer.Own{Event: g.columns(), JSON: []byte(g.object())}
	}
	must(g.t, g.trail.Writer.Record(g.t.Context(), own))
}

// sendMixed lets several sources take turns, as time passes.
func (g *odd) sendMixed(turns int) {
	for range turns {
		g.send(pick(g, "app", "other"), pick(g, 1, 10, 70, 150))
		g.sendPrivate(pick(g, 1, 30))
		g.trail.Advance(time.Duration(g.IntN(50)) * time.Minute)
	}
}

func (g *odd) query(depth int) string {
	switch kind := g.IntN(7 + 6*min(depth, 1)); kind {
	case 0:
		return pick(g, oddWords...)
	case 1:
		return "raw:" + pick(g, oddWords...)
	case 2:
		return pick(g, "source:app", "source:bulk", "source:cairn", `source:~"^o"`, "sender:web*", "type:private", `outcome:""`, "ip:10.1.2.3")
	case 3:
		return pick(g, "actor:", "exe:", "id:", "text:") + pick(g, "*", `""`, "n17*", "*4242", "*horse*", `~"^n1.$"`, pick(g, tests...))
	case 4, 5, 6:
		return "json." + pick(g, pick(g, oddPaths...), "a", "b") + ":" + pick(g, pick(g, oddValues...), "*")
	case 7, 8:
		return "NOT " + g.query(depth-1)
	default:
		return "(" + g.query(depth-1) + []string{" ", " OR "}[kind%2] + g.query(depth-1) + ")"
	}
}

// request also returns the query as it is written. end is the end of the trail.
func (g *odd) request(end int64) (string, request) {
	text := pick(g, g.query(3), g.query(3), g.query(2), g.query(2), g.query(0), pick(g, "", "NOT source:app"))
	r := request{Query: parse(g.t, text), Clock: pick(g, event.Occurred, event.Received)}
	centre := noon
	if r.Clock == event.Received {
		centre = g.began
	}
	a, b := g.time(centre), g.time(centre)
	r.From, r.To = pick(g, nil, nil, new(min(a, b))), pick(g, nil, nil, new(max(a, b)))
	r.Before = pick(g, 0, 0, 0, int64(g.Float64()*float64(end)))
	return text, r
}
