package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// held is a month in memory.
type held struct {
	events     []event.Event
	deliveries map[int64]*store.Delivery
}

func (h held) Walk(_ context.Context, from, to int64, visit func(*event.Event) error) (err error) {
	for _, e := range h.events {
		if from <= e.Position && e.Position < to && err == nil {
			err = visit(&e)
		}
	}
	return err
}

func (h held) EachBytes(_ context.Context, events []event.Event, visit func(int, []byte, *store.Delivery, error) error) error {
	indexes := make([]int, len(events))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(events[a].Delivery, events[b].Delivery) })
	for _, i := range indexes {
		d := h.deliveries[events[i].Delivery]
		raw, _ := events[i].Span.In(d.Body)
		if err := visit(i, raw, d, nil); err != nil {
			return err
		}
	}
	return nil
}

var january = custody.Month{Month: 202601, Last: 10_000}

// anyMonth has spans that are empty, overlap and run backwards, and holes between positions.
var anyMonth = rapid.Custom(func(t *rapid.T) held {
	h, position := held{deliveries: map[int64]*store.Delivery{}}, int64(0)
	times := rapid.SampledFrom([]event.Time{event.MinTime, event.MaxTime, -1, 1767607200_000001})
	for range rapid.IntRange(1, 12).Draw(t, "deliveries") {
		position += rapid.Int64Range(0, 2).Draw(t, "hole")
		d := &store.Delivery{
			Position: position, ReceivedAt: times.Draw(t, "received"), Month: january.Month, Kind: "corvo", Via: event.ViaHTTP,
			Headers: rapid.String().Draw(t, "headers"), Body: append([]byte{}, rapid.SliceOfN(rapid.Byte(), 0, 900).Draw(t, "body")...),
		}
		d.Seal, d.Size = ledger.SealDelivery(fmt.Append(nil, position), d.Kind, d.Via, d.Headers, d.Body), len(d.Body)
		h.deliveries[position] = d
		source := rapid.SampledFrom([]string{"b", "a", "é"}).Draw(t, "source of the delivery")
		for range rapid.IntRange(1, 5).Draw(t, "events") {
			e := event.Event{Position: position, Delivery: d.Position, Month: d.Month, ReceivedAt: d.ReceivedAt, OccurredAt: times.Draw(t, "occurred")}
			e.Span.Start = rapid.IntRange(0, d.Size).Draw(t, "start")
			e.Span.Length = rapid.IntRange(0, d.Size-e.Span.Start).Draw(t, "length")
			e.DedupeKey[15], e.DedupeSum[0] = rapid.Byte().Draw(t, "key"), rapid.Byte().Draw(t, "sum")
			for _, c := range event.Columns {
				*c.Field(&e) = rapid.StringN(0, 3, -1).Draw(t, c.Name)
			}
			e.Source = source
			h.events, position = append(h.events, e), position+1
		}
	}
	return h
})

// holds reads each event's bytes from inside the walk.
func holds(ctx context.Context, files store.EventSource, want held, from, to int64) error {
	var got []event.Event
	err := files.Walk(ctx, from, to, func(e *event.Event) error {
		got = append(got, *e)
		return files.EachBytes(ctx, []event.Event{*e, want.events[0]}, func(i int, raw []byte, d *store.Delivery, damage error) error {
			e := []event.Event{*e, want.events[0]}[i]
			if exact, _ := e.Span.In(want.deliveries[e.Delivery].Body); !bytes.Equal(raw, exact) || !reflect.DeepEqual(d, want.deliveries[e.Delivery]) {
				return fmt.Errorf("position %d has %q of %+v: %w", e.Position, raw, d, damage)
			}
			return damage
		})
	})
	if err == nil && !slices.Equal(got, slices.DeleteFunc(slices.Clone(want.events), func(e event.Event) bool { return e.Position < from || e.Position >= to })) {
		err = fmt.Errorf("from %d to %d, got %+v", from, to, got)
	}
	return err
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	place := Folder(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SampledFrom([]int64{1, 600, 4000, 1 << 20})
		a, want, m := &Archive{place, rapid.Int64Range(1, 40).Draw(t, "events"), sizes.Draw(t, "bytes")}, anyMonth.Draw(t, "month"), january
		var err error
		m.Files, err = a.Write(t.Context(), "cairn/a", m, want)
		must(t, err)
		from := rapid.Int64Range(0, 30).Draw(t, "from")
		must(t, a.Read(t.Context(), m, func(files store.EventSource) error {
			var both errgroup.Group
			both.Go(func() error { return holds(t.Context(), files, want, math.MinInt64, math.MaxInt64) })
			both.Go(func() error { return holds(t.Context(), files, want, from, from+7) })
			return both.Wait()
		}))
	})
}

func written(t testing.TB, a *Archive, trail string, seed int) (m custody.Month) {
	m = january
	var err error
	m.Files, err = a.Write(t.Context(), trail, m, anyMonth.Filter(func(h held) bool { return len(h.deliveries) > 2 }).Example(seed))
	must(t, err)
	return m
}

func TestAFileIsInOrderOfSourceAndThenPosition(t *testing.T) {
	folder := Folder(t.TempDir())
	file := written(t, &Archive{folder, 1 << 20, 1 << 20}, "a", 3).Files[0]
	type row struct {
		Source   string `parquet:"source"`
		Position int64  `parquet:"position"`
	}
	rows, err := parquet.ReadFile[row](folder.path(file.Name))
	must(t, err)
	byPosition := func(a, b row) int { return cmp.Compare(a.Position, b.Position) }
	bySource := func(a, b row) int { return cmp.Or(cmp.Compare(a.Source, b.Source), byPosition(a, b)) }
	if int64(len(rows)) != file.Events || !slices.IsSortedFunc(rows, bySource) || slices.IsSortedFunc(rows, byPosition) {
		t.Errorf("got %v", rows)
	}
	// Trino reads every file in the folder of events as Parquet.
	for name, extension := range map[string]string{"a/events": ".parquet", "a/index": ".index"} {
		entries, err := os.ReadDir(folder.path(name))
		if err != nil || len(entries) != 1 || !strings.HasSuffix(entries[0].Name(), extension) {
			t.Errorf("%s holds %v: %v", name, entries, err)
		}
	}
}

func allInLedger(context.Context, *event.Event, []byte, ledger.Seal) error { return nil }

func TestTidyingSparesOtherTrailsAndTheLastSoundCopy(t *testing.T) {
	folder := Folder(t.TempDir())
	a := &Archive{folder, 1, 1}
	old, other, current := written(t, a, "cairn/a", 1), written(t, a, "cairn/b", 1), written(t, a, "cairn/a", 2)
	must(t, os.WriteFile(folder.path("cairn-a/events/.2026-01_0000_00.parquet.partial"), nil, 0o600))
	must(t, os.Remove(folder.path(current.Files[1].Name)))
	must(t, a.Tidy(t.Context(), "cairn/a", current, allInLedger))
	must(t, a.check(t.Context(), old.Files))

	if again := written(t, a, "cairn/a", 2); !slices.Equal(again.Files, current.Files) {
		t.Errorf("the same month made other files: %v", again.Files)
	}
	for _, m := range []custody.Month{current, january} {
		must(t, a.Tidy(t.Context(), "cairn/a", m, allInLedger))
		must(t, a.check(t.Context(), slices.Concat(m.Files, other.Files)))
		for _, name := range []string{"cairn-a/events", "cairn-a/index"} {
			if left, _ := os.ReadDir(folder.path(name)); len(left) != len(m.Files) {
				t.Errorf("%v are left in %s", left, name)
			}
		}
	}
}

// Such a file may be the only copy of a history that a restore lost, and most of it may be sound.
func TestTidyingKeepsAFileThatItCannotRead(t *testing.T) {
	damages := map[string]func(content []byte) []byte{
		"emptied":        func([]byte) []byte { return nil },
		"cut short":      func(content []byte) []byte { return content[:len(content)-1] },
		"footer zeroed":  func(content []byte) []byte { clear(content[len(content)-200:]); return content },
		"columns zeroed": func(content []byte) []byte { clear(content[:200]); return content },
	}
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			folder := Folder(t.TempDir())
			a := &Archive{folder, 1, 1}
			old, current := written(t, a, "cairn/a", 1), written(t, a, "cairn/a", 2)
			damaged := old.Files[0]
			content, err := os.ReadFile(folder.path(damaged.Name))
			must(t, err)
			must(t, os.WriteFile(folder.path(damaged.Name), damage(content), 0o600))

			must(t, a.Tidy(t.Context(), "cairn/a", current, allInLedger))
			left, err := a.leftOver(t.Context(), "cairn/a", current)
			if err != nil || !slices.Equal(left, namesOf(damaged)) {
				t.Errorf("%v are left, want %v: %v", left, namesOf(damaged), err)
			}
			err = a.RemoveReplaced(t.Context(), "cairn/a", current, allInLedger)
			if !errors.Is(err, ErrUnknownHistory) || !strings.Contains(err.Error(), damaged.Name) {
				t.Errorf("got %v, want an error that names the file", err)
			}
		})
	}
}

func TestOnlyABucketThatAnswersCanShowDamage(t *testing.T) {
	for code, damage := range map[string]bool{"NoSuchKey": true, "NoSuchBucket": false, "AccessDenied": false, "InternalError": false, "cut": false} {
		s3 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Last-Modified", "Mon, 05 Jan 2026 10:00:00 GMT")
			if code == "cut" {
				w.Header().Set("Content-Length", "9")
			} else if !strings.HasSuffix(r.URL.Path, "README.txt") {
				w.WriteHeader(map[byte]int{'N': 404, 'A': 403, 'I': 500}[code[0]])
				fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
			}
		}))
		address, _ := url.Parse(s3.URL)
		a, err := New(&config.Archive{URL: address, Bucket: "audit", Region: "here", Keys: func() (string, string, error) { return "a", "b", nil }})
		must(t, err)
		err = a.check(t.Context(), []custody.File{{Name: "a/events/b", SegmentFiles: store.SegmentFiles{Size: 9}}})
		s3.Close()
		if err == nil || errors.Is(err, custody.ErrBadFile) != damage {
			t.Errorf("%s: %v", code, err)
		}
	}
}

// A search checks only the chunks that it reads.
func FuzzADamagedFileIsAnErrorAndNoCrash(f *testing.F) {
	folder := Folder(f.TempDir())
	file := written(f, &Archive{folder, 2000, 1 << 20}, "a", 1).Files[0]
	sound, err := os.ReadFile(folder.path(file.Name))
	must(f, err)
	for at := 0; at < len(sound); at += 97 {
		f.Add(uint(at), byte(at|1))
	}
	f.Fuzz(func(t *testing.T, at uint, flip byte) {
		content := slices.Clone(sound)
		content[at%uint(len(content))] ^= flip
		err := (&Archive{Place: &inMemory{Place: folder, content: content}}).Open([]custody.File{file}).Walk(t.Context(), 0, january.Last, func(*event.Event) error { return nil })
		if errors.Is(err, segment.ErrDamaged) != (flip != 0) {
			t.Error(err)
		}
	})
}

// An inMemory is a Place whose events files all have one content.
type inMemory struct {
	Place
	content []byte
}

func (m *inMemory) Get(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if !strings.HasSuffix(name, ".parquet") {
		return m.Place.Get(ctx, name, offset, length)
	}
	return io.NopCloser(io.NewSectionReader(bytes.NewReader(m.content), offset, length)), nil
}
