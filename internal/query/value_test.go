package query

import (
	"encoding/json"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
)

var valueCases = []struct {
	test         string
	pass, refuse []string
}{
	{
		"10.0.0.0/8",
		[]string{"10.1.2.3", "::ffff:10.1.2.3", "::FFFF:a01:203", "10.1.2.3:22", "[::ffff:10.1.2.3]:22", " 10.1.2.3", "10.0.0.0/8"},
		[]string{"", "11.0.0.0", "110.1.2.3", "10.1.2", "10.1.0.0/16", "10.example.com", "::a01:203"},
	},
	{"10.0.0.1/8", []string{"10.255.255.255", "10.0.0.1/8"}, []string{"10.0.0.0/8"}},
	{"172.16.0.0/12", []string{"172.31.255.255"}, []string{"172.32.0.0", "172.15.0.0"}},
	{"0.0.0.0/0", []string{"1.2.3.4", "0.0.0.0/0"}, []string{"", "::1", "host"}},
	{"::ffff:10.0.0.0/104", []string{"10.1.2.3"}, []string{"11.1.2.3"}},
	{"2001:DB8::/32", []string{"2001:0db8:0:0:0:0:0:1", "[2001:db8::1]", "[2001:db8::1]:443", "2001:db8::1%eth0"}, []string{"2001:db9::1"}},
	{"::/0", []string{"::1"}, []string{"10.1.2.3", "::ffff:10.1.2.3"}},
	{">=400", []string{"400", "400.0", "403.0", "1e3", "4E+2", "0400", "4294967295", "1e999999999999999999999", ">=400"}, []string{"", "99", "399.999", "-500", "1e-3", "500x", "0x500", "Inf", "NaN", "5e", "5_00"}},
	{"<0", []string{"-1", "-0.001"}, []string{"0", "-0", "-0.0", "", "-", ".", "unset"}},
	{"<=-1.5", []string{"-1.5", "-2"}, []string{"-1", "1"}},
	{">9007199254740992", []string{"9007199254740993"}, []string{"9007199254740992"}},
	{`">5"`, []string{">5"}, []string{"6"}},
	{`"10.0.0.0/8"`, []string{"10.0.0.0/8"}, []string{"10.1.2.3"}},
	{">abc", []string{">abc"}, []string{"abd"}},
	{`~"^/(tmp|dev/shm)/"`, []string{"/tmp/x", "/dev/shm/x"}, []string{"/var/tmp/x", "/TMP/x"}},
	{`~"(?i)a b"`, []string{"xA By"}, []string{"ab"}},
	{`~"\d\*\"\\"`, []string{`1*"\`}, []string{`1"\`}},
	{`~"^$"`, []string{""}, []string{"a"}},
	{"~root", []string{"~root"}, []string{"root"}},
}

func TestColumnsAndPathsReadValuesAlike(t *testing.T) {
	for _, c := range valueCases {
		for _, value := range slices.Concat(c.pass, c.refuse) {
			e, want := &event.Event{Target: value}, slices.Contains(c.pass, value)
			quoted, _ := json.Marshal(value)
			raw := []byte(`{"a":[[{"b":[` + string(quoted) + `]}]]}`)
			for _, name := range []string{"target:", "json.a.b:"} {
				checkMatch(t, name+c.test, e, raw, want)
				checkMatch(t, "NOT "+name+c.test, e, raw, !want)
			}
		}
	}
}

// checkMatch also checks that no narrowing loses a match.
func checkMatch(t *testing.T, text string, e *event.Event, raw []byte, want bool) {
	t.Helper()
	q := mustParse(t, text)
	if q.Match(e, raw) != want {
		t.Errorf("%s on %s%s: want %t", text, e.IP, raw, want)
	}
	if want && !q.MayMatch(e) {
		t.Errorf("%s rules out %s%s by its columns", text, e.IP, raw)
	}
	if test, ok := q.Root.(ColumnTest); ok && want && !(&Query{Root: test.Wider()}).Match(e, nil) {
		t.Errorf("%s widens to %#v, which loses %s%s", text, test.Wider(), e.IP, e.Target)
	}
	if test, ok := q.Root.(JSONTest); ok && want && !(&Query{Root: test.Wider()}).Match(e, raw) {
		t.Errorf("%s widens to %#v, which loses %s", text, test.Wider(), raw)
	}
}

func TestAnAddressMatchesItsOtherSpellings(t *testing.T) {
	spellings := [][]string{
		{"10.1.2.3", "::ffff:10.1.2.3", "10.1.2.3:22", "::ffff:10.1.2.3:443"},
		{"10.1.2.30"},
		{"2001:db8::1", "2001:0DB8:0:0::1", "2001:db8::1%eth0"},
	}
	for _, group := range spellings {
		for _, typed := range group {
			for _, stored := range slices.Concat(spellings...) {
				e := &event.Event{IP: stored}
				checkMatch(t, "ip:"+typed, e, nil, slices.Contains(group, stored))
				checkMatch(t, `ip:"`+typed+`"`, e, nil, typed == stored)
			}
		}
	}
}

func TestComparisonsAgreeWithExactArithmetic(t *testing.T) {
	numbers := rapid.StringMatching(`-?(0|[19][019]{0,2}|900719925474099[23])(\.[019]{1,3})?([eE][+-]?[0-3])?`)
	rapid.Check(t, func(t *rapid.T) {
		value, bound := numbers.Draw(t, "value"), numbers.Draw(t, "bound")
		a, _ := new(big.Rat).SetString(value)
		b, _ := new(big.Rat).SetString(bound)
		side := a.Cmp(b)
		for operator, want := range map[string]bool{"<": side < 0, "<=": side <= 0, ">": side > 0, ">=": side >= 0} {
			if mustParse(t, "json.n:"+operator+bound).Match(&event.Event{}, []byte(`{"n":`+value+`}`)) != want {
				t.Fatalf("%s %s %s should be %t", value, operator, bound, want)
			}
		}
	})
}

func TestUnknownSources(t *testing.T) {
	q := mustParse(t, `source:app source:a* source:~"p$" source:App OR NOT source:x* source:App sender:y`)
	if got := q.UnknownSources([]string{"app"}); !slices.Equal(got, []string{"source:App", "source:x*"}) {
		t.Errorf("got %q", got)
	}
}
