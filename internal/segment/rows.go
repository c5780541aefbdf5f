package segment

import (
	"context"
	"reflect"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/segment/index"
	"cairn/internal/source/views"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Faults are the positions at which a part falls short.
type Faults struct {
	// Unread are missing, or not what the ledger signed. They are in no batch.
	Unread event.Ranges
	// Unchecked have a row that damage keeps from being compared with the ledger.
	Unchecked event.Ranges
}

// Any reports whether there is a fault.
func (f Faults) Any() bool { return len(f.Unread) > 0 || len(f.Unchecked) > 0 }

// EachRowBatch visits the rows of a part that has no File. It passes over the sources that
// retention has dropped. lastCustody is the position of the newest custody event, since only
// those change rows.
func (r *Reader) EachRowBatch(ctx context.Context, part Part, lastCustody int64, visit func(Batch) error) (faults Faults, err error) {
	state, err := r.custody.AsOf(ctx, lastCustody)
	if err != nil {
		return faults, err
	}
	for first := part.First; first <= part.Last; {
		read, err := r.checkedRowsFrom(ctx, first, part.Last, state)
		if err != nil {
			return faults, err
		}
		next := first
		for i := range read.rows {
			faults.Unread.Add(next, read.rows[i].Position-1)
			next = read.rows[i].Position + 1
		}
		faults.Unread.Add(next, read.reached)
		for _, run := range read.unchecked {
			faults.Unchecked.Add(run[0], run[1])
		}
		if len(read.rows) > 0 {
			if err := visit(&rowBatch{reader: r, ctx: ctx, events: read.rows, columns: map[string]*index.Column{}}); err != nil {
				return faults, err
			}
		}
		first = read.reached + 1
	}
	faults.Unread, err = r.Unexpired(ctx, state, faults.Unread)
	return faults, err
}

// checkedRows are the rows up to the position reached, without those that are dropped or changed.
type checkedRows struct {
	rows      []event.Event
	reached   int64
	unchecked event.Ranges
}

// checkedRowsFrom reads rows within one window. A redaction may change a row or its bytes
// meanwhile. So a row is faulty only if it was read and checked with no custody event in between.
func (r *Reader) checkedRowsFrom(ctx context.Context, first, last int64, state *custody.State) (checkedRows, error) {
	for {
		rows, reached, err := r.rowsFrom(ctx, first, last, state.Last)
		if err != nil {
			return checkedRows{}, err
		}
		rows = withoutExpired(rows, state.Expiries.Overlapping(first, last))
		verdict, err := r.checkRows(ctx, rows, state)
		if err != nil || verdict.allSound() {
			return checkedRows{rows: rows, reached: reached}, err
		}
		// The rows may be mended, so they are read afresh each time.
		rowCache.Invalidate(r.rowsKey(first, state.Last))
		current, err := r.Custody(ctx)
		if err != nil {
			return checkedRows{}, err
		}
		if current.Last == state.Last {
			rows = slices.DeleteFunc(slices.Clone(rows), func(e event.Event) bool { return verdict.changed.Has(e.Position) })
			return checkedRows{rows: rows, reached: reached, unchecked: verdict.unchecked}, nil
		}
		state = current
	}
}

func (r *Reader) rowsKey(position, lastCustody int64) cacheKey {
	return cacheKey{origin: r, what: "rows", group: lastCustody, number: position / store.RowWindow}
}

// rowsFrom is store.Reader.RowsBetween within one window. It keeps a window that is full, because
// the database takes far longer to give its rows than a search takes to match them.
func (r *Reader) rowsFrom(ctx context.Context, first, last, lastCustody int64) (rows []event.Event, reached int64, err error) {
	start := first - first%store.RowWindow
	key := r.rowsKey(first, lastCustody)
	if entry, found := rowCache.GetIfPresent(key); found {
		return entry.value.([]event.Event)[first-start : last-start+1], last, nil
	}
	rows, reached, err = r.RowsBetween(ctx, first, last)
	if err != nil || len(rows) != store.RowWindow {
		return rows, reached, err
	}
	for i := range rows {
		if rows[i].Position != start+int64(i) {
			return rows, reached, nil
		}
	}
	rowCache.Set(key, cacheEntry{value: rows, size: shareStrings(rows)})
	return rows, reached, nil
}

// shareStrings lets equal values share their memory, and returns about what the rows then take.
func shareStrings(rows []event.Event) (size int) {
	seen := map[string]string{}
	for i := range rows {
		for _, c := range event.Columns {
			field := c.Field(&rows[i])
			if shared, found := seen[*field]; found {
				*field = shared
			} else {
				seen[*field] = *field
				size += len(*field)
			}
		}
	}
	return size + len(rows)*int(reflect.TypeFor[event.Event]().Size())
}

// A rowBatch is the Batch of unsealed events. It has no index.
type rowBatch struct {
	reader *Reader
	ctx    context.Context
	events []event.Event
	// columns holds those that have been made, since a query may have many terms about one.
	columns map[string]*index.Column
}

func (b *rowBatch) Summary() Summary {
	s := Summary{Rows: len(b.events), First: b.events[0].Position, Last: b.events[len(b.events)-1].Position, Times: event.NoTimes}
	for i := range b.events {
		s.Times = s.Join(b.events[i].Times())
	}
	return s
}

func (b *rowBatch) numbers(of func(*event.Event) int64) []int64 {
	numbers := make([]int64, len(b.events))
	for i := range b.events {
		numbers[i] = of(&b.events[i])
	}
	return numbers
}

func (b *rowBatch) Positions() ([]int64, error) {
	return b.numbers(func(e *event.Event) int64 { return e.Position }), nil
}

func (b *rowBatch) Times(clock event.Clock) ([]int64, error) {
	return b.numbers(func(e *event.Event) int64 { return int64(clock.Of(e)) }), nil
}

func (b *rowBatch) Column(name string) (*index.Column, error) {
	if c := b.columns[name]; c != nil {
		return c, nil
	}
	named, _ := query.ColumnNamed(name)
	c := &index.Column{IDs: make([]int32, len(b.events))}
	ids := map[string]int32{}
	for i := range b.events {
		value := *named.Field(&b.events[i])
		id, known := ids[value]
		if !known {
			id = int32(len(c.Values))
			ids[value] = id
			c.Values = append(c.Values, value)
		}
		c.IDs[i] = id
	}
	b.columns[name] = c
	return c, nil
}

func (b *rowBatch) EachValue(name string, rows *bitset.BitSet, visit func(row uint, value []byte)) error {
	named, _ := query.ColumnNamed(name)
	var value []byte
	for row := range rows.EachSet() {
		value = append(value[:0], *named.Field(&b.events[row])...)
		visit(row, value)
	}
	return nil
}

func (b *rowBatch) EachBytes(rows *bitset.BitSet, visit func(row uint, content query.Content, damage error)) error {
	wanted := slices.Collect(rows.EachSet())
	events := make([]event.Event, len(wanted))
	for i, row := range wanted {
		events[i] = b.events[row]
	}
	var viewer Viewer
	visitContent := func(i int, raw []byte, d *store.Delivery, damage error) error {
		visit(wanted[i], query.Content{Raw: raw, View: viewer.Of(&events[i], d)}, damage)
		return nil
	}
	return b.reader.eachEventBytes(b.ctx, events, views.Supplies, b.reader.checkingPrints(events, visitContent))
}

func (b *rowBatch) Event(row uint) *event.Event                   { return &b.events[row] }
func (b *rowBatch) Path([]string) (*index.Column, []int32, error) { return nil, nil, nil }
func (b *rowBatch) Counts() (*index.Counts, error)                { return nil, nil }

func (b *rowBatch) Sift(_ []string, rows *bitset.BitSet) (*bitset.BitSet, error) { return rows, nil }
