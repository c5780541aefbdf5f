package archive

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"cairn/internal/store/custody"
)

// A file is a Parquet file whose footer has been read.
type file struct {
	custody.File
	place   Place
	parquet *parquet.File

	// These serve ReadAt, which takes no context. buffer is the row group being decoded, so
	// that all of its columns cost one request.
	ctx          context.Context
	buffer       []byte
	bufferOffset int64
}

func openFile(ctx context.Context, place Place, f custody.File) (_ *file, err error) {
	opened := &file{File: f, place: place, ctx: ctx}
	defer recoverMalformed(&err)
	opened.parquet, err = parquet.OpenFile(opened, f.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.SkipMagicBytes(true))
	if err != nil {
		return nil, err
	}
	if version, _ := opened.parquet.Lookup(formatKey); version != format {
		return nil, fmt.Errorf("its format is %q, and this Cairn reads only %q; upgrade Cairn", version, format)
	}
	return opened, nil
}

// recoverMalformed keeps a damaged file from ending the process. A search does not hash a file first.
func recoverMalformed(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it is malformed: %v", cause)
	}
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	if at := offset - f.bufferOffset; at >= 0 && at+int64(len(p)) <= int64(len(f.buffer)) {
		return copy(p, f.buffer[at:]), nil
	}
	if len(p) == 0 {
		return 0, nil
	}
	content, err := f.place.Get(f.ctx, f.Name, offset, int64(len(p)))
	if err != nil {
		return 0, err
	}
	defer content.Close()
	n, err := io.ReadFull(content, p)
	if err != nil {
		err = fmt.Errorf("it ends early: %s", err.Error()) // io.EOF would pass for the last row
	}
	return n, err
}

// group decodes the first row group that reaches position.
func (f *file) group(ctx context.Context, position int64) (_ *group, err error) {
	defer recoverMalformed(&err)
	for i, rowGroup := range f.parquet.RowGroups() {
		positions := rowGroup.ColumnChunks()[0].(*parquet.FileColumnChunk)
		_, last, _ := positions.Bounds()
		if last.Int64() < position {
			continue
		}
		meta := &f.parquet.Metadata().RowGroups[i]
		if meta.TotalCompressedSize > f.Size || meta.NumRows > f.Events {
			break
		}
		buffer := make([]byte, meta.TotalCompressedSize)
		f.ctx = ctx
		if _, err := f.ReadAt(buffer, meta.FileOffset); err != nil {
			return nil, err
		}
		f.buffer, f.bufferOffset = buffer, meta.FileOffset
		return decode(rowGroup, position)
	}
	return nil, errOtherEvents
}

var errOtherEvents = errors.New("it does not hold the events that it should")

// rowsPerRead is how many rows the Parquet library decodes in one call.
const rowsPerRead = 1024

// decode reads a whole row group, which must reach position.
func decode(rowGroup parquet.RowGroup, position int64) (*group, error) {
	reader := parquet.NewGenericRowGroupReader[row](rowGroup)
	defer reader.Close()
	rows := make([]row, rowGroup.NumRows())
	for done := 0; done < len(rows); {
		n, err := reader.Read(rows[done:min(done+rowsPerRead, len(rows))])
		done += n
		endedEarly := err != nil && done < len(rows)
		if n == 0 || endedEarly {
			return nil, errors.Join(errOtherEvents, err)
		}
	}
	g := &group{}
	for len(rows) > 0 {
		run := rows[:runLength(rows)]
		d, damage := join(run)
		for i := range run {
			g.events = append(g.events, run[i].event())
			g.deliveries = append(g.deliveries, d)
			g.damage = append(g.damage, damage)
		}
		rows = rows[len(run):]
	}
	if g.last() < position {
		return nil, errOtherEvents
	}
	return g, nil
}
