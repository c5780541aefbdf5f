package query

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"cairn/internal/event"
)

func TestParse(t *testing.T) {
	a, b, c := Text{"a"}, Text{"b"}, Text{"c"}
	actor := func(parts ...string) Node { return Column{"actor", parts} }
	long := strings.Repeat("f", 8192)
	for q, want := range map[string]Node{
		"":                nil,
		" \t\n\u00a0":     nil,
		"a b AND c":       And{a, b, c},
		"a (b c)":         And{a, b, c},
		"a OR b c":        Or{a, And{b, c}},
		"NOT a b OR c":    Or{And{Not{a}, b}, c},
		"NOT(a OR b)c":    And{Not{Or{a, b}}, c},
		"(a)OR(b)":        Or{a, b},
		"NOT NOT a":       Not{Not{a}},
		`a and not "OR"`:  And{a, Text{"and"}, Text{"not"}, Text{"or"}},
		"ORDER NOTE":      And{Text{"order"}, Text{"note"}},
		"RM -rf *.log":    And{Text{"rm"}, Text{"-rf"}, Text{"*.log"}},
		`"a OR (b" c`:     And{Text{"a or (b"}, c},
		`"\"\\\*\n*"`:     Text{`"\*\n*`},
		`C:\\dir\*`:       Text{`c:\\dir\*`},
		"été":             Text{"ÉtÉ"},
		"a\x00\xff":       Text{"a\uFFFD\uFFFD"},
		"(foo(bar) OR a)": Or{Text{"foo(bar)"}, a},
		"($(cat x ) a)":   And{Text{"$(cat"}, Text{"x"}, Text{")"}, a},
		"foo( a":          And{Text{"foo("}, a},
		`O'Neil 5" "a"`:   And{Text{"o'neil"}, Text{`5"`}, a},
		`a="b"`:           Text{`a="b"`},
		`(a="b OR c)")`:   Text{`a="b or c)"`},
		`a="b`:            Text{`a="b`},
		`"k":"a b"`:       Text{`"k":"a b"`},
		`acter:"a b"`:     Text{`acter:"a b"`},
		`"actor:a"`:       Text{"actor:a"},

		"USER:Alice":         actor("Alice"),
		"Host:db-*":          Column{"sender", Pattern{"db-", ""}},
		"id:2001:db8::1":     Column{"id", Pattern{"2001:db8::1"}},
		"actor:OR":           actor("OR"),
		"actor:*":            actor("", ""),
		"actor:a***b**":      actor("a", "b", ""),
		`actor:""`:           actor(""),
		`actor:"a \* b*"`:    actor("a * b", ""),
		`actor:CORP\*`:       actor(`CORP\`, ""),
		"(actor:(none))":     actor("(none)"),
		"actor:" + long:      actor(event.Bound(long)),
		"text:" + long:       Column{"text", Pattern{long}},
		"Raw:A*":             Raw{"a*"},
		`raw:"A b"`:          Raw{"a b"},
		`raw:"k":"v"`:        Raw{`"k":"v"`},
		"JSON.a.@Time:x*":    JSON{[]string{"a", "@Time"}, Pattern{"x", ""}},
		"json.actor:" + long: JSON{[]string{"actor"}, Pattern{long}},
	} {
		if got := mustParse(t, q).Root; !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %#v, want %#v", q, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		q      string
		offset int
		says   string
	}{
		{"été (rm", 4, "never closed"},
		{"rm OR curl)", 10, "closes nothing"},
		{"a ()", 2, "empty"},
		{`a ""`, 2, "empty"},
		{`a "b`, 2, "never closed"},
		{`exe:"C:\dir\"`, 4, `\\ for a backslash`},
		{"a OR", 2, "OR needs a term after"},
		{"a AND OR b", 2, "AND needs a term after"},
		{"(NOT)", 1, "NOT needs a term after"},
		{"(AND a)", 1, "AND needs a term before"},
		{"OR a", 0, "OR needs a term before"},
		{"a actor: b", 2, "needs a value"},
		{"(raw:)", 1, "needs a value"},
		{"json.a:", 0, "needs a value"},
		{"json.a..b:c", 0, "empty name"},
		{"actor:(a OR b)", 6, "(actor:a OR actor:b)"},
		{"raw:(a OR b)", 4, "(raw:a OR raw:b)"},
		{`actor:"a b"*`, 11, "inside the quotes"},
		{"actor:a or actor:b", 8, "write OR in capitals"},
		{"login And json.a:b", 6, "write AND in capitals"},
		{"raw:a and b", 6, "write AND in capitals"},
		{"Not uid:<5", 0, "write NOT in capitals"},
		{"not (a OR b)", 0, "write NOT in capitals"},
		{"not(actor:a)", 0, "write NOT in capitals"},
		{"(a)or(b)", 3, "write OR in capitals"},
		{"outcome:failed", 8, "outcome:success or outcome:failure"},
		{"NOT outcome:Failure", 12, "outcome:success or outcome:failure"},
		{"outcome:den*", 8, "outcome:success or outcome:failure"},
		{`outcome:~"ed$"`, 8, "outcome:success or outcome:failure"},
		{`exe:~"(a"`, 5, "missing closing )"},
		{`exe:~"a(?=b)"`, 5, "not an RE2"},
		{`exe:~"a`, 5, "never closed"},
		{`exe:~"a"i`, 8, "a space must follow"},
		{`exe:~"` + strings.Repeat("a{1000}", 2000) + `"`, 5, "at most 2000"},
		{`exe:~"a{1000}b" id:~"a{1000}"`, 20, "at most 2000"},
		{strings.Repeat("a", maxBytes+1), maxBytes, "16 KiB"},
		{strings.Repeat("a ", maxTerms+1), 2 * maxTerms, "200 terms"},
		{strings.Repeat("(", maxDepth+1) + "a" + strings.Repeat(")", maxDepth+1), maxDepth, "32 deep"},
		{strings.Repeat("NOT ", maxDepth+1) + "a", 4 * maxDepth, "32 deep"},
	} {
		_, err := Parse(c.q)
		var syntax *SyntaxError
		if !errors.As(err, &syntax) || syntax.Offset != c.offset || !strings.Contains(err.Error(), c.says) {
			t.Errorf("Parse(%.40q) = %v, want %q at offset %d", c.q, err, c.says, c.offset)
		}
	}
}

func TestLimitsThemselvesAreAllowed(t *testing.T) {
	for _, q := range []string{
		strings.Repeat("a", maxBytes),
		strings.Repeat("a ", maxTerms),
		strings.Repeat("(", maxDepth) + "a" + strings.Repeat(")", maxDepth),
	} {
		if _, err := Parse(q); err != nil {
			t.Errorf("Parse(%.40q): %v", q, err)
		}
	}
}

func TestQuoteRoundTrips(t *testing.T) {
	awkward := rapid.StringOf(rapid.SampledFrom([]rune("aOR\"\\*():= \n\x00é\u00a0")))
	operators := rapid.StringMatching(`[<>]=?-?[0-9a]{0,2}|(10\.0\.0\.1|::1)/[0-9]{1,3}|~"?a"?`)
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(awkward, rapid.String(), operators).Draw(t, "value") + rapid.SampledFrom([]string{"", "\xff"}).Draw(t, "tail")
		want := And{Column{"actor", Pattern{event.Bound(value)}}, Text{"x"}}
		if got := mustParse(t, "(actor:"+Quote(value)+") x"); !reflect.DeepEqual(got.Root, want) || len(got.Warnings) > 0 {
			t.Fatalf("got %#v", got)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, q := range []string{`(rm OR curl) NOT host:db-*`, `raw:"a":"b" OR json.a.b:"\*"`, `f(x) a="b c" acter:(`, `NOT actor:~"^rm" ip:::/0 OR json.a:>=1e3 uid>5`} {
		f.Add(q, "rm -rf", []byte(`{"a":[{"b":"*"}]}`))
	}
	f.Fuzz(func(t *testing.T, q, text string, raw []byte) {
		parsed, err := Parse(q)
		if err != nil {
			var syntax *SyntaxError
			if !errors.As(err, &syntax) || syntax.Offset > utf8.RuneCountInString(q) || len(err.Error()) > 400 {
				t.Fatalf("bad error: %v", err)
			}
			return
		}
		e := &event.Event{Text: text, Actor: text}
		if parsed.Match(e, raw) && !parsed.MayMatch(e) {
			t.Fatalf("%#v rules out a match", parsed.Root)
		}
	})
}
