package jsonspan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/testkit/testenv"
)

var (
	testPaths  = []string{"a.b", "a", "b", "a.a.a", "a"}
	testPicker = NewPicker(testPaths...)
)

func TestPick(t *testing.T) {
	p := NewPicker("a", "a.b", "c")
	for doc, want := range map[string]string{
		`{ "c" : 1 , "a" : { "b" : [ 2 ] } }`: `{ "b" : [ 2 ] }|[ 2 ]|1`,
		`{"\u0061":{"\u0062":null}}`:          `{"\u0062":null}|null|`,
		`{"a":{"b":1},"a":{"x":2}}`:           `{"x":2}||`,
		`{"a":{"b":1},"a":3}`:                 `3||`,
		`{"a":[{"b":1}],"a.b":2}`:             `[{"b":1}]||`,
		byteOrderMark + `{"a":{"b":1}}`:       `{"b":1}|1|`,
		"{\"\xff\":1,\"c\":\"\xff\"}":         "||\"\xff\"",
		`7`:                                   `||`,
	} {
		v, err := p.Pick([]byte(doc))
		if err != nil {
			t.Fatalf("%s: %v", doc, err)
		}
		if got := fmt.Sprintf("%s|%s|%s", v[0], v[1], v[2]); got != want {
			t.Errorf("%s: got %s, want %s", doc, got, want)
		}
	}
}

func TestValuesAreCappedSubslices(t *testing.T) {
	doc := []byte(`{"a":{"b":1},"b":2}`)
	values, err := testPicker.Pick(doc)
	if err != nil || &values[1][0] != &doc[5] {
		t.Fatalf("a is not in place: %v", err)
	}
	for _, v := range values {
		if cap(v) != len(v) {
			t.Errorf("appending to %s would overwrite the document", v)
		}
	}
}

func TestEach(t *testing.T) {
	doc := []byte(byteOrderMark + "[ {\"b\":1} ,\n{ },{\"a\":2}\t]\n")
	var got []string
	err := testPicker.Each(doc, func(start, end int, values []Value) error {
		got = append(got, string(doc[start:end]), values[2].Text())
		return nil
	})
	if want := []string{`{"b":1}`, "1", "{ }", "", `{"a":2}`, ""}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}

	stop, calls := errors.New("stop"), 0
	err = testPicker.Each(doc, func(int, int, []Value) error { calls++; return stop })
	if !errors.Is(err, stop) || calls != 1 {
		t.Errorf("%d calls, %v", calls, err)
	}
}

func ignore(int, int, []Value) error { return nil }

func TestErrors(t *testing.T) {
	for doc, want := range map[string]string{
		" ":                   "the body is empty",
		"{}":                  "the body is an object, not an array, at byte 0",
		"[{},{}, 7]":          "element 3 is a number, not an object, at byte 8",
		`[{"a":"b`:            "the JSON ends early, at byte 8",
		"[{}":                 "the JSON ends early, at byte 3",
		"[] []":               "more follows the end of the JSON, at byte 3",
		"nonsense":            "not JSON at byte 1: invalid character 'o'",
		byteOrderMark + "[?]": "not JSON at byte 4: invalid character '?'",
		`[{"` + strings.Repeat("n", 5000) + `":?}]`: "not JSON at byte 5005",
	} {
		err := testPicker.Each([]byte(doc), ignore)
		if err == nil || !strings.HasPrefix(err.Error(), want) || len(err.Error()) > 150 {
			t.Errorf("%.20s: got %v, want %s", doc, err, want)
		}
	}
}

func TestDepth(t *testing.T) {
	for depth, want := range map[int]error{MaxDepth: nil, MaxDepth + 1: ErrTooDeep} {
		if _, err := testPicker.Pick([]byte(nested(depth))); !errors.Is(err, want) {
			t.Errorf("Pick at depth %d: %v", depth, err)
		}
		if err := testPicker.Each([]byte(`[{"a":`+nested(depth-2)+`}]`), ignore); !errors.Is(err, want) {
			t.Errorf("Each at depth %d: %v", depth, err)
		}
	}
}

func TestJSONTestSuite(t *testing.T) {
	for name, doc := range suite(t) {
		if _, err := testPicker.Pick(doc); name[0] != 'i' && (err == nil) != (name[0] == 'y') {
			t.Errorf("%s: %v", name, err)
		}
		checkAgainstStandard(t, doc)
		checkAgainstStandard(t, slices.Concat([]byte(`{"a":{"b":`), doc, []byte("}}")))
	}
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		doc := []byte(drawJSON(t, 4))
		checkAgainstStandard(t, doc)
		at := rapid.IntRange(0, len(doc)-1).Draw(t, "byte to drop")
		checkAgainstStandard(t, slices.Delete(doc, at, at+1))
	})
}

func FuzzPick(f *testing.F) {
	f.Add([]byte(`{"a":{"b":[1e400,"\ud83d"],"a":{"a":null}},"\u0062":"\u0000"}`))
	f.Add([]byte(`[{"a":1,"a":{}} , {}]`))
	f.Fuzz(func(t *testing.T, doc []byte) { checkAgainstStandard(t, doc) })
}

// checkAgainstStandard holds every entry point to encoding/json's reading of doc.
func checkAgainstStandard(t interface{ Fatalf(string, ...any) }, doc []byte) {
	original := bytes.Clone(doc)
	text := bytes.TrimPrefix(original, []byte(byteOrderMark))
	valid := json.Valid(text)

	values, err := testPicker.Pick(doc)
	if (err == nil) != valid || err != nil && strings.Contains(err.Error(), "jsontext") {
		t.Fatalf("Pick(%.200q): %v", doc, err)
	}
	for i, v := range values {
		if want := lookUp(text, testPaths[i]); !bytes.Equal(v, want) {
			t.Fatalf("%s in %q is %q, want %q", testPaths[i], doc, v, want)
		}
	}

	var want, got []json.RawMessage
	objects := json.Unmarshal(text, &want) == nil && want != nil &&
		!slices.ContainsFunc(want, func(element json.RawMessage) bool { return element[0] != '{' })
	err = testPicker.Each(doc, func(start, end int, _ []Value) error {
		got = append(got, doc[start:end])
		return nil
	})
	if (err == nil) != objects || objects && fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Fatalf("Each(%.200q) gave %q, %v", doc, got, err)
	}

	if tame := Tame(doc); tame != nil && (!valid || !json.Valid(tame)) {
		t.Fatalf("Tame(%q) = %q", doc, tame)
	}
	if Any(doc, []string{"a"}, func(Value) bool { return true }) && !valid {
		t.Fatalf("Any found a value in %q", doc)
	}
	if !bytes.Equal(doc, original) {
		t.Fatalf("%q was overwritten", original)
	}
}

func lookUp(doc []byte, path string) []byte {
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		if json.Unmarshal(doc, &members) != nil {
			return nil
		}
		doc = members[name]
	}
	return doc
}

var auditPicker = NewPicker("id", "host", "event.@timestamp", "event.record_type", "event.result", "event.session",
	"event.summary.actor.primary", "event.summary.object.primary", "event.user.ids.auid", "event.user.ids.uid",
	"event.process.exe", "event.process.args", "event.source.ip")

func asArray(events [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(events, []byte(",")), []byte("]"))
}

func TestEachDoesNotAllocatePerElement(t *testing.T) {
	events := testenv.RecordedEvents(t)
	doc := asArray(events)
	allocations := testing.AllocsPerRun(3, func() {
		if err := auditPicker.Each(doc, ignore); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 30 { // room for a new decoder, should the pool have dropped it
		t.Errorf("%v allocations for %d events", allocations, len(events))
	}
}

func BenchmarkEach(b *testing.B) {
	events := testenv.RecordedEvents(b)
	doc := asArray(events)
	b.SetBytes(int64(len(doc)))
	b.ReportAllocs()
	for b.Loop() {
		if err := auditPicker.Each(doc, ignore); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*len(events))/b.Elapsed().Seconds(), "events/s")
}

func BenchmarkPick(b *testing.B) {
	events := testenv.RecordedEvents(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := auditPicker.Pick(events[i%len(events)]); err != nil {
			b.Fatal(err)
		}
	}
}
