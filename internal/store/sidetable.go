package store

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"time"

	"cairn/internal/ledger"
	"cairn/internal/store/rowindex"
)

// A sideTable is a table that affects what Cairn does but is not under the ledger, such as the senders or
// the checkers' state. The row index holds the hash of each of its rows.
type sideTable struct {
	name, columns string
	// primary is how many of the first columns make up the primary key.
	primary int
	// path, if set, names a row in the index by other values than its primary key.
	path func(row []any) []any
}

// sideTables lists them all. The tampering test in package verify finds any that is left out.
var sideTables = []sideTable{
	trailTable.sideTable, monthTable.sideTable, senderTable.sideTable, stateTable.sideTable, findingTable.sideTable,
	sinkTable.sideTable, refusalTable.sideTable, cosignatureTable.sideTable, segmentTable.sideTable,
}

// A table is a sideTable whose rows are of type T.
type table[T any] struct {
	sideTable
	// fields says where the columns go in a T, and values what a T puts in the columns.
	fields func(*T) []any
	values func(T) []any
}

func (t sideTable) columnNames() []string { return strings.Split(t.columns, ", ") }

// selectAll is the query for every column of every row.
func (t sideTable) selectAll() string { return "select " + t.columns + " from " + t.name }

// keySeparator ends each part of a key in the index. Stored text never holds it.
const keySeparator = "\x00"

// key joins the table's name and a path, or the start of one.
func (t sideTable) key(path ...any) string {
	key := make([]byte, 0, 128)
	key = append(key, t.name...)
	key = append(key, keySeparator...)
	for _, part := range path {
		if text, isText := part.(string); isText {
			key = append(key, text...)
		} else {
			key = fmt.Append(key, plainValue(part))
		}
		key = append(key, keySeparator...)
	}
	return string(key)
}

// under is the range of the rows whose path starts with these parts.
func (t sideTable) under(path ...any) rowindex.Range { return rowindex.Under(t.key(path...)) }

// entry returns a row's key and hash. The row is either values that are about to be
// written or ones that were read, from either database: all give the same result.
func (t sideTable) entry(row []any) rowindex.Entry {
	path := row[:t.primary]
	if t.path != nil {
		path = t.path(row)
	}
	return rowindex.Entry{Key: t.key(path...), Hash: hashRow(row)}
}

func hashRow(row []any) ledger.Hash {
	encoded := append(make([]byte, 0, 256), "cairn row 1\n"...)
	for _, value := range row {
		switch value := plainValue(value).(type) {
		case nil:
			encoded = append(encoded, 'n')
		case int64:
			encoded = binary.BigEndian.AppendUint64(append(encoded, 'i'), uint64(value))
		case string:
			encoded = binary.BigEndian.AppendUint32(append(encoded, 's'), uint32(len(value)))
			encoded = append(encoded, value...)
		}
	}
	return sha256.Sum256(encoded)
}

// plainValue returns a column's value as nil, an int64 or a string. Times and lengths of time
// become microseconds.
func plainValue(value any) any {
	switch typed := value.(type) {
	case nil, int64, string:
		return value
	case []byte:
		return string(typed)
	case time.Time:
		return typed.UnixMicro()
	case time.Duration:
		return typed.Microseconds()
	}
	if number := reflect.ValueOf(value); number.CanInt() {
		return number.Int()
	}
	return fmt.Sprint(value)
}
