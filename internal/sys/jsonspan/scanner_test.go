package jsonspan

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

// scanned returns each record of doc, with "!" before a fault.
func scanned(doc string, s *Scanner) (all []string) {
	for {
		r, err := s.Next()
		if err != nil {
			return all
		}
		text := doc[r.Start:r.End]
		if r.Fault != nil {
			text = "!" + text
		} else if text != string(r.Value) {
			text = "the wrong span"
		}
		if r.FirstLine != 1+strings.Count(doc[:r.Start], "\n") || r.LastLine != 1+strings.Count(doc[:r.End], "\n") {
			text = "the wrong lines"
		}
		all = append(all, text)
	}
}

// bothWays also checks that a stream gives the same, wherever its reads end.
func bothWays(t interface{ Fatalf(string, ...any) }, doc string) []string {
	defer func(old int) { minRead = old }(minRead)
	whole := scanned(doc, Scan([]byte(doc)))
	for _, minRead = range []int{1, 2, 3, 7, 64} {
		if streamed := scanned(doc, Stream(iotest.OneByteReader(strings.NewReader(doc)), 1<<20)); !slices.Equal(streamed, whole) {
			t.Fatalf("%q: whole %q, but in reads of %d, %q", doc, whole, minRead, streamed)
		}
	}
	return whole
}

var framings = map[string][]string{
	" \r\n":                               nil,
	"[] [ ]":                              nil,
	`{"a":1}{"b":2} {}`:                   {`{"a":1}`, `{"b":2}`, `{}`},
	"{}\r\n\r\n[{}, 2 ,[3]]\n[\"x\"]":     {`{}`, `{}`, `2`, `[3]`, `"x"`},
	"12\n\"a\"":                           {`12`, `"a"`},
	"{\n \"a\": 1\n}\n{\n \"b\" 2\n}\n{}": {"{\n \"a\": 1\n}", "!{\n \"b\" 2\n}", "{}"},
	"{\"cut\":\n{\"b\":1}\n{}":            {`!{"cut":`, `{"b":1}`, `{}`},
	"{\"cut\":\n{\"b\":1}":                {`!{"cut":`, `{"b":1}`},
	"{\"cut\":\"x\n{\"b\":1}":             {`!{"cut":"x`, `{"b":1}`},
	"2026-01-05 text\nmore\n\n{}":         {"!2026-01-05 text\nmore", `{}`},
	"[2026-01-05] text\n{}":               {"![2026-01-05] text", `{}`},
	`[{"a":1},{"b"`:                       {`{"a":1}`, `!,{"b"`},
	`[{},]`:                               {`{}`, `!,]`},
	"[\n{},\n{x},\n{},\n{}\n]\n{}":        {`{}`, "!,\n{x},", `{}`, `{}`, `{}`},
}

func TestScannerFramings(t *testing.T) {
	for doc, want := range framings {
		if got := bothWays(t, doc); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", doc, got, want)
		}
	}
	if doc := byteOrderMark + "{}"; !slices.Equal(scanned(doc, Scan([]byte(doc))), []string{"{}"}) {
		t.Error("a byte order mark hides the first record")
	}
}

func TestACutLineCostsOnlyItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := make([]string, rapid.IntRange(1, 5).Draw(t, "lines"))
		for i := range lines {
			lines[i] = string(Value(`{"k":` + drawJSON(t, 3) + "}").AppendCompact(nil))
		}
		want, i := slices.Clone(lines), rapid.IntRange(0, len(lines)-1).Draw(t, "which")
		lines[i] = lines[i][:rapid.IntRange(1, len(lines[i])-1).Draw(t, "cut")]
		want[i] = "!" + lines[i]
		if got := bothWays(t, strings.Join(lines, "\n")); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAStreamPassesOverALongRecordWithoutHoldingIt(t *testing.T) {
	for _, size := range []int{2000, 20 << 20} {
		s := Stream(strings.NewReader(`{"a":"`+strings.Repeat("x", size)+"\"}\n{}"), 1000)
		long, _ := s.Next()
		if next, _ := s.Next(); !errors.Is(long.Fault, ErrTooLong) || string(next.Value) != "{}" || cap(s.room) > 1<<20 {
			t.Errorf("got %v, then %q, with room for %d", long.Fault, next.Value, cap(s.room))
		}
	}
}

func TestAStreamEndsWithItsReadersError(t *testing.T) {
	s := Stream(io.MultiReader(strings.NewReader("{}\n"), iotest.ErrReader(io.ErrUnexpectedEOF)), 1000)
	first, _ := s.Next()
	if _, err := s.Next(); string(first.Value) != "{}" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, then %v", first.Value, err)
	}
}

func TestCompactKeepsStrings(t *testing.T) {
	if got := string(Value("{ \"a b\\\" \" :\r\n\t[1 , \"\\\\\" ] }").AppendCompact(nil)); got != `{"a b\" ":[1,"\\"]}` {
		t.Errorf("got %s", got)
	}
}

// Nothing but white space and an array's punctuation may lie between records.
func FuzzScanner(f *testing.F) {
	for doc := range framings {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, doc string) {
		if strings.Contains(doc, byteOrderMark[:1]) {
			return // a stream's reader removes the mark
		}
		bothWays(t, doc)
		between, end := "", 0
		for s := Scan([]byte(doc)); ; {
			r, err := s.Next()
			if err != nil {
				break
			}
			if _, err := NewPicker().Pick(r.Value); r.End <= r.Start || (err == nil) != (r.Fault == nil) {
				t.Fatalf("got %+v", r)
			}
			between, end = between+doc[end:r.Start], r.End
		}
		if lost := strings.Trim(between+doc[end:], whiteSpace+"[,]"); lost != "" {
			t.Fatalf("%q is in no record", lost)
		}
	})
}

func BenchmarkScannerOnLinesThatNeverEnd(b *testing.B) {
	for _, lines := range []int{500, 5000} {
		doc := []byte(strings.Repeat(`{"a":`+strings.Repeat(" ", 1000)+"\n", lines))
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			b.SetBytes(int64(len(doc)))
			for b.Loop() {
				for s, err := Scan(doc), error(nil); err == nil; {
					_, err = s.Next()
				}
			}
		})
	}
}
