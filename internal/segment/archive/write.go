package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Write stores the events at a month's positions durably, with their deliveries. It holds
// a row group in memory, and a file in the temporary folder.
func (a *Archive) Write(ctx context.Context, trail string, m custody.Month, from store.EventSource) ([]custody.File, error) {
	// First, so as to fail early if the place is out of reach.
	if err := a.writeMarker(ctx, trail); err != nil {
		return nil, err
	}
	spool, err := os.CreateTemp("", "cairn-archive")
	if err != nil {
		return nil, err
	}
	defer spool.Close()
	// With no name, it cannot outlive a crash and keep what is later redacted.
	if err := os.Remove(spool.Name()); err != nil {
		return nil, err
	}
	w := &writer{Archive: a, from: from, prefix: eventsOf(trail) + "/" + m.Month.String(), spool: spool}
	for next := m.First; next <= m.Last; {
		var events []event.Event
		events, next, err = w.gather(ctx, next, m.Last+1)
		if err != nil {
			return nil, err
		}
		if len(events) == 0 {
			continue
		}
		if err := w.add(ctx, events); err != nil {
			return nil, err
		}
	}
	if w.parquet != nil {
		if err := w.finish(ctx); err != nil {
			return nil, err
		}
	}
	if len(w.files) == 0 {
		return nil, errors.New("it has no events; run `cairn verify`")
	}
	return w.files, nil
}

// A writer writes the files of one month.
type writer struct {
	*Archive
	from   store.EventSource
	prefix string
	files  []custody.File

	// The file in the making. parquet is nil between files.
	file    custody.File
	spool   *os.File
	hash    hash.Hash
	parquet *parquet.GenericWriter[row]
}

// rowSize is about what a row takes in memory, besides its text and bytes.
const rowSize = 512

var errFull = errors.New("the row group is full")

// gather returns a row group's events, and the position to go on from. It lets go of the
// database before they are written, which can take minutes.
func (w *writer) gather(ctx context.Context, from, to int64) (events []event.Event, next int64, err error) {
	size := int64(0)
	err = w.from.Walk(ctx, from, to, func(e *event.Event) error {
		if n := len(events); size >= w.GroupSize && events[n-1].Delivery != e.Delivery && events[n-1].Position != e.Position {
			next = e.Position
			return errFull
		}
		events = append(events, *e)
		size += int64(rowSize + len(e.Text) + e.Span.Length)
		return nil
	})
	if errors.Is(err, errFull) {
		return events, next, nil
	}
	return events, to, err
}

// add writes events as one row group, or as several if their deliveries hold much else.
func (w *writer) add(ctx context.Context, events []event.Event) error {
	rows := make([]row, len(events))
	for i := range events {
		rows[i] = rowOf(&events[i])
	}
	// For each delivery, starts has the index of its first row, and firsts that row's event.
	var starts []int
	var firsts []event.Event
	for i := 0; i < len(rows); i += runLength(rows[i:]) {
		starts = append(starts, i)
		firsts = append(firsts, events[i])
	}
	// overhead counts the bytes of the deliveries that belong to no event.
	overhead := int64(0)
	err := w.from.EachBytes(ctx, firsts, func(i int, _ []byte, d *store.Delivery, damage error) error {
		if damage != nil {
			return nil //nolint:nilerr // an unsigned row may have no delivery; a signed one then fails to verify
		}
		run := rows[starts[i]:]
		cut(d, run[:runLength(run)])
		overhead += int64(len(run[0].Rest) + len(d.Headers))
		if overhead > w.GroupSize && len(starts) > 1 {
			return errFull
		}
		return nil
	})
	if errors.Is(err, errFull) {
		half := starts[len(starts)/2]
		if err := w.add(ctx, events[:half]); err != nil {
			return err
		}
		return w.add(ctx, events[half:])
	} else if err != nil {
		return err
	}
	return w.write(ctx, rows)
}

var options = func() []parquet.WriterOption {
	all := []parquet.WriterOption{
		Schema, parquet.KeyValueMetadata(formatKey, format), parquet.Compression(&zstd.Codec{Level: zstd.SpeedDefault}), parquet.PageBufferSize(4 << 20),
	}
	// Bounds are copies of values, which in these columns are large, and no use to a search.
	for _, column := range []string{"text", "raw", "dedupe_key", "dedupe_sum", "delivery_headers", "delivery_nonce", "delivery_hash", "delivery_rest"} {
		all = append(all, parquet.SkipPageBounds(column), parquet.SkipPageStatistics(column))
	}
	return all
}()

func (w *writer) write(ctx context.Context, rows []row) error {
	if w.parquet == nil {
		w.file, w.hash = custody.File{First: rows[0].Position}, sha256.New()
		w.parquet = parquet.NewGenericWriter[row](w, options...)
	}
	if _, err := w.parquet.Write(rows); err != nil {
		return err
	}
	w.file.Last = rows[len(rows)-1].Position
	w.file.Events += int64(len(rows))
	if err := w.parquet.Flush(); err != nil {
		return err
	}
	if w.parquet.Size() < w.FileSize {
		return nil
	}
	return w.finish(ctx)
}

// Write takes the file's bytes.
func (w *writer) Write(p []byte) (int, error) {
	n, err := w.spool.WriteAt(p, w.file.Size)
	if err != nil {
		return n, fmt.Errorf("%w; make room there, or set TMPDIR", err)
	}
	w.file.Size += int64(n)
	return w.hash.Write(p)
}

func (w *writer) finish(ctx context.Context) error {
	if err := w.parquet.Close(); err != nil {
		return err
	}
	w.parquet, w.file.SHA256 = nil, ledger.Hash(w.hash.Sum(nil))
	w.file.Name = fmt.Sprintf("%s_%04d_%x.parquet", w.prefix, len(w.files), w.file.SHA256[:8])
	w.files = append(w.files, w.file)
	return w.Place.Put(ctx, w.file.Name, io.NewSectionReader(w.spool, 0, w.file.Size), w.file.Size)
}
