package sieve

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/testkit/testenv"
)

func passes(t interface{ Fatalf(string, ...any) }, s *Sieve, q string) bool {
	parsed, err := query.Parse(q)
	if err != nil {
		t.Fatalf("%s: %v", q, err)
	}
	probe := For(parsed.Root)
	return probe == nil || probe((*[Size]byte)(s.Bits))
}

func TestNoMatchIsEverRuledOut(t *testing.T) {
	// Each piece as JSON may spell it, and as a person would type it.
	pieces := [][2]string{{"ab", "ab"}, {"AB", "AB"}, {"k1", "k1"}, {".-", ".-"}, {`\u0041`, "A"}, {`\u002E`, "."}, {`\/`, "/"}, {`\u003c`, "<"}, {"\u212a", "\u212a"}, {"é", "é"}, {" ", " "}}
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces")
		spell := func(how int, pieces [][2]string) (text string) {
			for _, p := range pieces {
				text += p[how]
			}
			return text
		}
		e, raw, s := &event.Event{}, []byte(`{"k":"`+spell(0, drawn)+`"}`), New(0)
		if rapid.Bool().Draw(t, "in columns") {
			e.Text, e.IP = spell(1, drawn), spell(1, drawn)
		}
		s.Add(e, raw)
		part := spell(1, drawn[rapid.IntRange(0, len(drawn)-1).Draw(t, "from"):])
		for _, form := range []string{`"%s"`, `raw:"%s"`, `json.k:"*%s"`, `ip:"*%s"`, `absent OR raw:"%s"`, `NOT absent json.k:"*%s"`, `NOT NOT "%s"`,
			`ip:~"%s"`, `ip:~"(?i)%s"`, `json.k:~"%s$"`, `json.k:~"%s|absent"`, `NOT json.k:~"absent%s"`} {
			for _, typed := range []string{part, strings.ToUpper(part)} {
				q := fmt.Sprintf(form, typed)
				if parsed, _ := query.Parse(q); parsed.Match(e, raw) && !passes(t, s, q) {
					t.Fatalf("%s matches %s, but is ruled out", q, raw)
				}
			}
		}
	})
}

func TestAnAddressIsFoundInEverySpelling(t *testing.T) {
	for stored, queries := range map[string][]string{
		"::ffff:192.0.2.7": {"ip:192.0.2.7", "ip:192.0.2.0/24", "json.k:192.0.2.7/32"},
		"192.0.2.7":        {"ip:::ffff:c000:207", "ip:::ffff:192.0.2.0/120", "json.k:>=1000 OR ip:192.0.0.0/16"},
		"::ffff:c000:207":  {"ip:192.0.2.0/24", "json.k:192.0.2.0/24"},
		"2001:db8::1":      {"ip:2001:0DB8:0000::0001", "json.k:2001:0db8::/32"},
	} {
		s := New(0)
		s.Add(&event.Event{IP: stored}, []byte(`{"k":"`+stored+`"}`))
		for _, q := range queries {
			if !passes(t, s, q) {
				t.Errorf("%s rules out %s", q, stored)
			}
		}
		if passes(t, s, "ip:198.51.100.9") {
			t.Errorf("the sieve of %s lets another address through", stored)
		}
	}
}

func recorded(t testing.TB) *Sieve {
	s := New(0)
	for _, raw := range testenv.RecordedEvents(t)[1000 : 1000+Block] {
		s.Add(&event.Event{}, raw)
	}
	return s
}

func TestMostAbsentWordsAreRuledOut(t *testing.T) {
	s, passed := recorded(t), 0
	for i := range 1000 {
		word := strings.Map(func(r rune) rune { return 'g' + r%20 }, fmt.Sprintf("%x", sha256.Sum256([]byte{byte(i), byte(i >> 8)}))[:8])
		if passes(t, s, "source:agents "+word) {
			passed++
		}
	}
	if passed > 20 || !passes(t, s, "ZoneInfo") {
		t.Errorf("%d of 1,000 passed", passed)
	}
}

// Stored sieves were made so. A change would hide events from searches.
func TestTheBitsNeverChange(t *testing.T) {
	if got := fmt.Sprintf("%x", sha256.Sum256(recorded(t).Bits))[:16]; got != "d7773d7df1f67808" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkAdd(b *testing.B) {
	events, s := testenv.RecordedEvents(b), New(0)
	for i := 0; b.Loop(); i++ {
		s.Add(&event.Event{}, events[i%len(events)])
	}
}
