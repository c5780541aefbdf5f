package jsonspan

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestValue(t *testing.T) {
	for _, c := range []struct {
		raw         string
		kind        byte
		text, exact string
	}{
		{"", 0, "", ""},
		{"null", 'n', "", ""},
		{"true", 't', "true", "true"},
		{"false", 'f', "false", "false"},
		{"-2.50E400", '0', "-2.50E400", "-2.50E400"},
		{`{"a":1}`, '{', "", ""},
		{"[1]", '[', "", ""},
		{`"é\b\f\n\r\t\/\"\\u0000\u0000"`, '"', "é\b\f\n\r\t/\"\\u0000\x00", "é\b\f\n\r\t/\"\\u0000\x00"},
		{`"\ud83d\uDE80"`, '"', "🚀", "🚀"},
		{`"\ufffd"`, '"', "\uFFFD", "\uFFFD"},
		// Stored keys depend on these three.
		{`"\ud83d\u0061"`, '"', "\uFFFDa", "\xfe\xd8\x3da"},
		{"\"\xed\xa0\xbd\"", '"', "\uFFFD\uFFFD\uFFFD", "\xff\xed\xff\xa0\xff\xbd"},
		{"\"\xfe\xd8\x3d\"", '"', "\uFFFD\uFFFD=", "\xff\xfe\xff\xd8="},
	} {
		if v := Value(c.raw); v.Kind() != c.kind || v.Text() != c.text || v.Exact() != c.exact {
			t.Errorf("%q: kind %q, text %q, exact %q", c.raw, v.Kind(), v.Text(), v.Exact())
		}
	}
}

func TestTextAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := Value(awkwardStrings.Draw(t, "string"))
		var want string
		if err := json.Unmarshal(v, &want); err != nil || v.Text() != want {
			t.Fatalf("got %q, want %q, %v", v.Text(), want, err)
		}
		if exact := v.Exact(); utf8.ValidString(exact) && exact != want {
			t.Fatalf("exact %q, want %q", exact, want)
		}
	})
}

func TestExactKeepsFlawedStringsApart(t *testing.T) {
	pieces := []string{"", "=", "\uFFFD", `\ud83d`, `\ud83e`, `\ude80`, "\xff", "\xfe", "\xd8", "\xed\xa0", "\xbd"}
	seen := make(map[string]string)
	for _, a := range pieces {
		for _, b := range pieces {
			for _, c := range pieces {
				raw := `"` + a + b + c + `"`
				exact := Value(raw).Exact()
				if other, ok := seen[exact]; ok && other != raw {
					t.Fatalf("%q and %q both give %q", raw, other, exact)
				}
				seen[exact] = raw
			}
		}
	}
}

func TestElements(t *testing.T) {
	for raw, want := range map[string]string{
		`[ 1 , "a,b",[2, 3] ,{}]`: `[1 "a,b" [2, 3] {}]`, "[]": "[]", `{"a":1}`: "[]", `"[1]"`: "[]", "": "[]",
	} {
		if got := fmt.Sprintf("%s", slices.Collect(Value(raw).Elements())); got != want {
			t.Errorf("elements of %s: %s", raw, got)
		}
	}
	for element := range Value("[1,2]").Elements() {
		if element.Text() == "1" {
			break
		}
		t.Errorf("went on to %s", element)
	}
}
