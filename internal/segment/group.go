package segment

import (
	"context"
	"errors"
	"fmt"

	"github.com/bits-and-blooms/bitset"
	"github.com/parquet-go/parquet-go"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/segment/index"
	"cairn/internal/store"
)

// A group is one row group of an open file. It is the Batch of sealed events.
type group struct {
	*openFile
	number int
	entry  *groupEntry
	// positions is nil until deliveries are looked up in the group.
	positions []int64
}

func (f *openFile) groups() []*group {
	groups := make([]*group, len(f.directory.Groups))
	for i := range groups {
		groups[i] = &group{openFile: f, number: i, entry: &f.directory.Groups[i]}
	}
	return groups
}

// EachBatch visits the file's row groups.
func (f *File) EachBatch(ctx context.Context, visit func(Batch) error) (err error) {
	defer recoverMalformed(&err)
	opened, err := f.open(ctx)
	if err != nil {
		return err
	}
	for _, g := range opened.groups() {
		if err := visit(g); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) pages(c column) (*parquet.FilePages, error) {
	footer, err := g.footer()
	if err != nil {
		return nil, err
	}
	chunk := footer.RowGroups()[g.number].ColumnChunks()[c].(*parquet.FileColumnChunk)
	return chunk.PagesFrom(&eventsReader{file: g.openFile}), nil
}

// eachPage visits the pages of a column that has no nulls.
func (g *group) eachPage(c column, visit func(parquet.Page)) (err error) {
	defer recoverMalformed(&err)
	pages, err := g.pages(c)
	if err != nil {
		return err
	}
	defer pages.Close()
	for rows := 0; rows < g.entry.Rows; {
		page, err := pages.ReadPage()
		if err != nil {
			return fmt.Errorf("reading row %d: %w", rows, err)
		}
		visit(page)
		rows += int(page.NumRows())
		parquet.Release(page)
	}
	return nil
}

func (g *group) numbers(c column) ([]int64, error) {
	return cached(g.key("numbers", g.number, int64(c)), func() ([]int64, int, error) {
		numbers := make([]int64, 0, g.entry.Rows)
		err := g.eachPage(c, func(page parquet.Page) {
			data := page.Data()
			numbers = append(numbers, data.Int64()...)
		})
		return numbers, 8 * len(numbers), err
	})
}

func (g *group) Summary() Summary                         { return g.entry.Summary }
func (g *group) Positions() ([]int64, error)              { return g.numbers(positionColumn) }
func (g *group) Times(clock event.Clock) ([]int64, error) { return g.numbers(columnOf(clock)) }
func (g *group) Event(uint) *event.Event                  { return nil }

func (g *group) Column(name string) (*index.Column, error) {
	c := columnNamed(name)
	return cached(g.key("column", g.number, int64(c)), func() (*index.Column, int, error) {
		result := &index.Column{IDs: make([]int32, 0, g.entry.Rows)}
		err := g.eachPage(c, func(page parquet.Page) {
			dictionary := page.Dictionary()
			for id := len(result.Values); id < dictionary.Len(); id++ {
				result.Values = append(result.Values, string(dictionary.Index(int32(id)).ByteArray()))
			}
			data := page.Data()
			result.IDs = append(result.IDs, data.Int32()...)
		})
		return result, result.Size(), err
	})
}

func (g *group) EachValue(name string, rows *bitset.BitSet, visit func(row uint, value []byte)) error {
	c := g.newCursor()
	defer c.close()
	col := columnNamed(name)
	for row := range rows.EachSet() {
		value := c.bytes(col, int(row))
		if c.err != nil {
			return c.err
		}
		visit(row, value)
	}
	return nil
}

func (g *group) EachBytes(rows *bitset.BitSet, visit func(row uint, content query.Content, damage error)) error {
	c := g.newCursor()
	defer c.close()
	for row := range rows.EachSet() {
		content := query.Content{Raw: c.bytes(rawColumn, int(row))}
		if g.entry.HasViews {
			content.View = c.bytes(viewColumn, int(row))
		}
		if c.err != nil {
			return c.err
		}
		visit(row, content, nil)
	}
	return nil
}

// indexPart returns a part of the index, or nil if there is none or it is damaged.
func indexPart[T any](g *group, place index.Place, decode func(stored []byte) (*T, int, error)) (*T, error) {
	if place.Length == 0 {
		return nil, nil
	}
	part, err := cached(g.key("index", 0, place.Offset), func() (part *T, size int, err error) {
		defer recoverMalformed(&err)
		stored, err := g.read(store.IndexOfEvents, place.Offset, place.Length)
		if err != nil {
			return nil, 0, err
		}
		return decode(stored)
	})
	if errors.Is(err, ErrDamaged) {
		g.noteIndexDamage()
		return nil, nil
	}
	return part, err
}

func (g *group) Counts() (*index.Counts, error) {
	return indexPart(g, g.entry.Counts, index.Decode[index.Counts])
}

// noValues is the column of a path that no event has.
var noValues = &index.Column{Rows: []int32{}}

func (g *group) Path(steps []string) (*index.Column, []int32, error) {
	paths, err := indexPart(g, g.entry.Paths, index.Decode[index.Paths])
	if paths == nil {
		return nil, nil, err
	}
	place, followed := paths.Columns[index.PathName(steps)]
	if !followed && paths.Complete {
		return noValues, nil, nil
	}
	column, err := indexPart(g, place, func(stored []byte) (*index.Column, int, error) {
		c, err := index.DecodeColumn(stored, g.entry.Rows)
		if err != nil {
			return nil, 0, err
		}
		return c, c.Size(), nil
	})
	return column, paths.Irregular, err
}

func (g *group) Sift(words []string, rows *bitset.BitSet) (*bitset.BitSet, error) {
	if g.entry.Sieve.Length == 0 {
		return rows, nil
	}
	possible, err := g.entry.SieveShape.MayHold(words, func(offset, length int) ([]byte, error) {
		return g.read(store.IndexOfEvents, g.entry.Sieve.Offset+int64(offset), int64(length))
	})
	if errors.Is(err, ErrDamaged) {
		g.noteIndexDamage()
		return rows, nil
	}
	if err != nil {
		return nil, err
	}
	kept := bitset.New(rows.Len())
	start := uint(0)
	for block, end := range g.entry.BlockEnds {
		if possible[block] {
			kept.FlipRange(start, end)
		}
		start = end
	}
	kept.InPlaceIntersection(rows)
	return kept, nil
}
