package event

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestShorten(t *testing.T) {
	for limit, want := range []string{"", "", "", "…", "a…", "a…", "aé…", "aé…", "aé…", "aé…", "aé😀…", "aé😀long"} {
		if got := Shorten("aé😀long", limit); got != want {
			t.Errorf("limit %d: %q, want %q", limit, got, want)
		}
	}
}

func TestBoundIsSafeStableAndKeepsValuesApart(t *testing.T) {
	for _, unit := range []string{"a", "é", "😀", "\x00", "\xff", "\xed\xa0\x80"} {
		for n := range MaxColumn + 2 {
			s := strings.Repeat(unit, n)
			got := Bound(s + "x")
			if len(got) > MaxColumn || !utf8.ValidString(got) || strings.Contains(got, "\x00") || Bound(got) != got || got == Bound(s+"y") {
				t.Fatalf("%d of %q: %q", n, unit, got)
			}
		}
	}
}

func TestMakeSafe(t *testing.T) {
	full := strings.Repeat("a", MaxColumn)
	e := Event{Actor: "a\x00\xff\xfeb", ID: full, Exe: full + "a", Text: full + "\x00"}
	e.MakeSafe()
	if e.Actor != "a\uFFFD\uFFFD\uFFFDb" || e.ID != full || len(e.Exe) != MaxColumn || e.Text != full+"\uFFFD" {
		t.Errorf("%+v", e)
	}
}

func TestTimes(t *testing.T) {
	for text, want := range map[string]string{
		"2026-01-05T12:00:00.1234569+02:00": `"2026-01-05T10:00:00.123456Z"`,
		"1969-12-31T23:59:59.5Z":            `"1969-12-31T23:59:59.500000Z"`,
		"0000-01-01T00:00:00Z":              `"0001-01-01T00:00:00.000000Z"`,
		"9999-12-31T23:59:59-10:00":         `"9999-12-31T23:59:59.999999Z"`,
		"99999-01-01T00:00:00Z":             "null",
		"2026-02-30T00:00:00Z":              "null",
		"":                                  "null",
	} {
		back := Time(1)
		got, err := json.Marshal(ParseTime(text))
		if err != nil || string(got) != want || json.Unmarshal(got, &back) != nil || back != ParseTime(text) {
			t.Errorf("%q: %s, read back as %s, %v", text, got, back, err)
		}
	}
}

func TestMonths(t *testing.T) {
	m := ParseTime("2027-01-01T00:30:00+01:00").Month()
	if m.String() != "2026-12" || m.Next() != 202701 || m.Next().Next() != 202702 {
		t.Errorf("%s, then %s", m, m.Next())
	}
}
