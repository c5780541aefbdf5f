package importer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"cairn/internal/jsonspan"
	"cairn/internal/source"
	"cairn/internal/source/mapping"
	"cairn/internal/source/records"
)

// JSON adds the records in files of JSON, as kind reads them. badTime hears of each event
// whose time cannot be read, and which is therefore dated by its arrival.
func (im *Import) JSON(kind source.RecordReader, paths []string, badTime func(where string, cause error)) error {
	for _, path := range paths {
		if err := (&jsonFile{Import: im, path: path, badTime: badTime}).read(kind); err != nil {
			return err
		}
	}
	return nil
}

type jsonFile struct {
	*Import
	path    string
	badTime func(where string, cause error)

	record jsonspan.Record
	// count and chain cover the file's events that have no identity of their own.
	count int64
	chain [sha256.Size]byte
}

func (f *jsonFile) read(kind source.RecordReader) error {
	file, err := open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	scanner := jsonspan.Stream(asText(file), int(f.MaxRecord))
	for err == nil {
		switch f.record, err = scanner.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			err = fmt.Errorf("%s: %w", f.path, err)
		case f.record.Fault != nil:
			f.skip()
			err = f.ctx.Err()
		default:
			err = kind.ReadRecord(f.record.Value, f.add)
		}
	}
	return err
}

func (f *jsonFile) where() string { return fmt.Sprintf("%s:%d", f.path, f.record.FirstLine) }

func (f *jsonFile) skip() {
	where, cause := f.where(), f.record.Fault
	if f.record.LastLine > f.record.FirstLine {
		where += fmt.Sprint("-", f.record.LastLine)
	}
	if errors.Is(cause, jsonspan.ErrTooLong) {
		cause = f.tooLong()
	}
	f.Skip(where, cause)
}

func (f *jsonFile) add(e source.Event) error {
	// Stored columns never change, so a fault that one setting mends must stop the import.
	if errors.Is(e.BadTime, mapping.ErrNoZone) {
		return fmt.Errorf(`%s: %w; give the source a time_zone, such as "UTC", and run it again`, f.where(), e.BadTime)
	} else if e.BadTime != nil {
		f.badTime(f.where(), e.BadTime)
	}
	bytes := f.record.Value[e.Span.Start:e.Span.End()]
	if e.Identity == "" {
		// Such an event is known by all that its file has said up to it. Equal lines then
		// stay distinct, and a file that is renamed or has grown adds only what is new.
		e.Content = records.Content(bytes)
		f.count, f.chain = f.count+1, sha256.Sum256(append(f.chain[:], e.Content...))
		e.Identity, e.Order = "f"+string(f.chain[:]), f.count
	}
	return f.Add(f.path, bytes, e)
}
