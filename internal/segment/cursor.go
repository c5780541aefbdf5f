package segment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"

	"cairn/internal/event"
	"cairn/internal/store"
)

// A cursor reads the cells of one row group. It holds one page of each column that it has been
// asked for, so going forwards costs each page once. It keeps its first error, and gives null
// values from then on.
type cursor struct {
	group   *group
	columns []*columnCursor
	err     error
}

type columnCursor struct {
	pages *parquet.FilePages
	page  parquet.Page
	// values are those of the rows from first on. Their bytes belong to page.
	first  int
	values []parquet.Value
}

func (g *group) newCursor() *cursor {
	return &cursor{group: g, columns: make([]*columnCursor, len(Schema.Fields()))}
}

func (c *cursor) close() {
	for _, each := range c.columns {
		if each != nil {
			parquet.Release(each.page)
			_ = each.pages.Close()
		}
	}
}

// value returns one cell. Its bytes last until the same column is asked for again.
func (c *cursor) value(col column, row int) parquet.Value {
	at := c.columns[col]
	if at == nil || row < at.first || row >= at.first+len(at.values) {
		if c.err == nil {
			c.err = c.seek(col, row)
		}
		if c.err != nil {
			return parquet.Value{}
		}
		at = c.columns[col]
	}
	return at.values[row-at.first]
}

// seek loads a column from a row to the end of its page.
func (c *cursor) seek(col column, row int) (err error) {
	defer recoverMalformed(&err)
	if err := c.group.ctx.Err(); err != nil {
		return err
	}
	if c.columns[col] == nil {
		pages, err := c.group.pages(col)
		if err != nil {
			return err
		}
		c.columns[col] = &columnCursor{pages: pages}
	}
	at := c.columns[col]
	parquet.Release(at.page)
	at.page, at.values = nil, at.values[:0]
	if err := at.pages.SeekToRow(int64(row)); err != nil {
		return err
	}
	at.page, err = at.pages.ReadPage()
	if err != nil {
		return fmt.Errorf("reading row %d: %w", row, err)
	}
	count := int(at.page.NumValues())
	values := slices.Grow(at.values, count)[:count]
	for done, reader := 0, at.page.Values(); done < count; {
		n, err := reader.ReadValues(values[done:])
		if n == 0 {
			return errors.Join(ErrDamaged, err)
		}
		done += n
	}
	at.first, at.values = row, values
	return nil
}

func (c *cursor) number(col column, row int) int64 { return c.value(col, row).Int64() }
func (c *cursor) bytes(col column, row int) []byte { return c.value(col, row).ByteArray() }

// readEvent fills e. It keeps those of e's strings that are right already, which most are when
// e held the row before.
func (c *cursor) readEvent(row int, e *event.Event) error {
	e.Position = c.number(positionColumn, row)
	e.OccurredAt = event.Time(c.number(occurredColumn, row))
	e.ReceivedAt = event.Time(c.number(receivedColumn, row))
	e.Month = event.Month(c.value(monthColumn, row).Int32())
	e.Delivery = c.number(deliveryColumn, row)
	e.Span = event.Span{Start: int(c.number(spanStartColumn, row)), Length: int(c.number(spanLengthColumn, row))}
	e.DedupeKey, e.DedupeSum = c.digest(dedupeKeyColumn, row), c.digest(dedupeSumColumn, row)
	for i, named := range event.Columns {
		field, value := named.Field(e), c.bytes(stringColumns[i], row)
		if *field != string(value) {
			*field = string(value)
		}
	}
	return c.err
}

func (c *cursor) digest(col column, row int) (d event.Digest) {
	copy(d[:], c.bytes(col, row))
	return d
}

// A bodyBuffer is the memory that one body after another is put together in.
type bodyBuffer struct {
	body   []byte
	pieces []piece
}

// readDelivery returns the delivery whose first event is at a row. Its body lasts until buffer is used again.
func (c *cursor) readDelivery(first int, buffer *bodyBuffer) (*store.Delivery, error) {
	d := &store.Delivery{
		Position: c.number(deliveryColumn, first), ReceivedAt: event.Time(c.number(receivedColumn, first)),
		Month: event.Month(c.value(monthColumn, first).Int32()),
		Kind:  string(c.bytes(kindColumn, first)), Via: event.Via(c.bytes(viaColumn, first)), Headers: string(c.bytes(headersColumn, first)),
	}
	d.Seal.Nonce = slices.Clone(c.bytes(nonceColumn, first))
	hashed := copy(d.Seal.Hash[:], c.bytes(hashColumn, first))
	if c.err != nil || hashed != len(d.Seal.Hash) {
		return nil, cmp.Or(c.err, store.ErrNoDelivery)
	}

	rest := c.bytes(restColumn, first)
	c.gatherPieces(first, len(rest), buffer)
	if c.err != nil {
		return nil, c.err
	}
	// Pieces that are in order only move towards the front, so the body can take their place.
	var room []byte
	if slices.IsSortedFunc(buffer.pieces, byStart) {
		room = buffer.body[:0]
	}
	body, err := appendBody(room, rest, buffer.pieces)
	d.Body, d.Size = body, len(body)
	return d, err
}

// gatherPieces copies the bytes of a delivery's events, which may lie in several pages. It puts
// them into the buffer after so much room for the rest of the body.
func (c *cursor) gatherPieces(first, room int, buffer *bodyBuffer) {
	position := c.number(deliveryColumn, first)
	end, size := first, int64(0)
	for ; end < c.group.entry.Rows && c.number(deliveryColumn, end) == position && c.err == nil; end++ {
		size += c.number(spanLengthColumn, end)
	}
	// An unsigned row may claim any length.
	size = min(max(size, 0), MostBytes)
	buffer.body = slices.Grow(buffer.body[:0], room+int(size)+1)[:room]
	buffer.pieces = slices.Grow(buffer.pieces[:0], end-first)
	for row := first; row < end && c.err == nil; row++ {
		start := len(buffer.body)
		buffer.body = append(buffer.body, c.bytes(rawColumn, row)...)
		if len(buffer.body) > start {
			buffer.pieces = append(buffer.pieces, piece{start: int(c.number(spanStartColumn, row)), bytes: buffer.body[start:]})
		}
	}
}
