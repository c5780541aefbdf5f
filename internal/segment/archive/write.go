package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Write stores the events at a month's positions durably, with their deliveries. It holds
// a row group in memory, and a file with its index in the temporary folder.
func (a *Archive) Write(ctx context.Context, trail string, m custody.Month, from store.EventSource) (files []custody.File, err error) {
	// First, so as to fail early if the place is out of reach.
	if err := a.writeMarker(ctx, trail); err != nil {
		return nil, err
	}
	for first := m.First; first <= m.Last; {
		last, err := a.endOfFile(ctx, from, first, m.Last)
		if err != nil {
			return nil, err
		}
		prefix := fmt.Sprintf("%s/%s_%04d", eventsOf(trail), m.Month, len(files))
		file, err := a.writeFile(ctx, prefix, from, first, last)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		first = last + 1
	}
	return files, nil
}

var errFull = errors.New("the file is full")

// endOfFile returns the last position of the file that starts at first.
func (a *Archive) endOfFile(ctx context.Context, from store.EventSource, first, last int64) (int64, error) {
	var events, size int64
	var previous event.Event
	err := from.Walk(ctx, first, last+1, func(e *event.Event) error {
		full := events >= a.FileEvents || size >= a.FileBytes
		if full && e.Delivery != previous.Delivery && e.Position != previous.Position {
			last = e.Position - 1
			return errFull
		}
		previous = *e
		events++
		size += int64(len(e.Text) + e.Span.Length)
		return nil
	})
	if errors.Is(err, errFull) {
		err = nil
	}
	return last, err
}

func (a *Archive) writeFile(ctx context.Context, prefix string, from store.EventSource, first, last int64) (custody.File, error) {
	var spools [2]spool
	for file := range spools {
		temporary, err := os.CreateTemp("", "cairn-archive")
		if err != nil {
			return custody.File{}, err
		}
		defer temporary.Close()
		// With no name, it cannot outlive a crash and keep what is later redacted.
		if err := os.Remove(temporary.Name()); err != nil {
			return custody.File{}, err
		}
		spools[file] = spool{temporary}
	}
	written, err := segment.Write(ctx, from, first, last, spools[store.EventsFile], spools[store.IndexOfEvents])
	if err != nil {
		return custody.File{}, err
	}
	f := custody.File{
		Name:  prefix + nameEnding(written.SHA256),
		First: written.First, Last: written.Last, Events: written.Events, SegmentFiles: written.SegmentFiles, Times: written.Times,
	}
	for file, name := range namesOf(f) {
		size := f.SizeOf(store.SegmentFile(file))
		if err := a.Place.Put(ctx, name, io.NewSectionReader(spools[file].file, 0, size), size); err != nil {
			return custody.File{}, err
		}
	}
	return f, nil
}

// nameEnding ends the name of the events file with that hash.
func nameEnding(hash ledger.Hash) string { return fmt.Sprintf("_%x.parquet", hash[:8]) }

// A spool is a file in the temporary folder.
type spool struct{ file *os.File }

func (s spool) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	if err != nil {
		err = fmt.Errorf("%w; make room there, or set TMPDIR", err)
	}
	return n, err
}
