package syslog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

// split returns each frame, after its extent if it is not whole, and counts the large.
func split(r io.Reader) (frames []string, large int) {
	framer := NewFramer(r, func() { large++ })
	for {
		frame, err := framer.Next()
		if err != nil {
			return frames, large
		}
		frames = append(frames, strings.TrimPrefix(string(frame.Extent)+": ", "whole: ")+string(frame.Bytes))
	}
}

func counted(message string) string { return fmt.Sprint(len(message), " ", message) }

func TestFraming(t *testing.T) {
	first, next := "<86>1 2026-01-05T10:00:00Z h1 app - - - première\nseconde", "<86>1 2026-01-05T10:00:01Z h1 app - - - next"
	for stream, want := range map[string][]string{
		"57 " + first + "44 " + next:        {first, next},
		"<1>a\n<1>b\r\n<1>c\x00\n\r\n<1>d":  {"<1>a", "<1>b", "<1>c", "<1>d"},
		"4 <1>a<1>b\n6 <1>\x00\r\n<1>d\n":   {"<1>a", "<1>b", "<1>\x00\r\n", "<1>d"},
		"4 <1>a\n5 plain\n":                 {"<1>a", "plain"},
		"404 not found\n2026-01-05 x\n12\n": {"404 not found", "2026-01-05 x", "12"},
		"04 <1>a\n0 <1>b\n":                 {"04 <1>a", "0 <1>b"},
		"99999999999999999999 <1>a\n<1>b\n": {"99999999999999999999 <1>a", "<1>b"},
		"4 <1>a40 <1>half":                  {"<1>a", "cut_off: <1>half"},
		"4 <1>a40 ":                         {"<1>a", "cut_off: 40 "},
		"":                                  nil,
	} {
		got, _ := split(strings.NewReader(stream))
		equal(t, stream, got, want)
		got, _ = split(iotest.OneByteReader(strings.NewReader(stream)))
		equal(t, stream+", a byte at a time", got, want)
	}
}

// once fails once and then ends, as a socket does after a reset.
type once struct{ failed bool }

func (o *once) Read([]byte) (int, error) {
	if o.failed {
		return 0, io.EOF
	}
	o.failed = true
	return 0, errors.New("reset")
}

func TestAResetCutsALineOff(t *testing.T) {
	for _, half := range []string{"<1>half", "12"} {
		got, _ := split(io.MultiReader(strings.NewReader("<1>a\n"+half), &once{}))
		equal(t, half, got, []string{"<1>a", "cut_off: " + half})
	}
}

func TestLongFrames(t *testing.T) {
	for _, size := range []int{SmallMessage, SmallMessage + 1, MaxMessage, MaxMessage + 1, 2 * MaxMessage} {
		long := "<1>" + strings.Repeat("x", size-3)
		kept, wantLarge := long, 2*min(size-SmallMessage, 1)
		if size > MaxMessage {
			kept = "oversize: " + long[:MaxMessage]
		}
		got, large := split(strings.NewReader(long + "\n<1>a\n" + counted(long) + "<1>b\n"))
		equal(t, fmt.Sprint(size), got, []string{kept, "<1>a", kept, "<1>b"})
		equal(t, "large frames", large, wantLarge)
	}
}

func TestDatagram(t *testing.T) {
	for datagram, want := range map[string]string{"a": "a", "a\n": "a", "a\r\n": "a", "a\n\x00": "a", "a\nb\n\n": "a\nb\n", "3 <1>": "3 <1>"} {
		equal(t, datagram, string(Datagram([]byte(datagram)).Bytes), want)
	}
}

func TestAnyMixOfFramingsComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []string
		var reads []io.Reader
		for _, text := range rapid.SliceOf(rapid.StringMatching(`[0-9 <>a\n\r\x00é]{0,30}`)).Draw(t, "texts") {
			message := "<13>" + text
			framed := counted(message)
			if !strings.ContainsAny(text, "\n\r\x00") && rapid.Bool().Draw(t, "line") {
				framed = message + rapid.SampledFrom([]string{"\n", "\r\n", "\x00"}).Draw(t, "ending")
			}
			cut := rapid.IntRange(0, len(framed)).Draw(t, "cut")
			want, reads = append(want, message), append(reads, strings.NewReader(framed[:cut]), strings.NewReader(framed[cut:]))
		}
		got, _ := split(io.MultiReader(reads...))
		equal(t, "frames", got, want)
	})
}

func FuzzFramer(f *testing.F) {
	f.Add([]byte("4 <1>a<1>b\r\n5 plain404 x\x0012"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole, _ := split(bytes.NewReader(stream))
		bytewise, _ := split(iotest.OneByteReader(bytes.NewReader(stream)))
		equal(t, "a byte at a time", bytewise, whole)

		// Nothing but framing is left out.
		framer, rest := NewFramer(bytes.NewReader(stream), func() {}), stream
		var kept []byte
		for frame, err := framer.Next(); err == nil; frame, err = framer.Next() {
			var found bool
			_, rest, found = bytes.Cut(rest, frame.Bytes)
			if !found {
				t.Fatalf("%q is not in the stream, in order", frame.Bytes)
			}
			kept = append(kept, frame.Bytes...)
		}
		content := func(b []byte) (rest []byte) {
			for _, c := range b {
				if !strings.ContainsRune("0123456789 \r\n\x00", rune(c)) {
					rest = append(rest, c)
				}
			}
			return rest
		}
		equal(t, "content", content(kept), content(stream))
	})
}
