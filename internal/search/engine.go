package search

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// An Engine searches the archive. Each method reads only the files that it is given, whatever
// else is in their folder. Where a store.Reader has a method of the same name, they mean the same.
type Engine interface {
	// Check fails unless the engine sees all of each file. The other methods cannot tell a
	// missing file from one that has no match.
	Check(ctx context.Context, files []custody.File) error
	// Page is a store.Reader's Newest, or its Oldest if forwards is set.
	Page(ctx context.Context, files []custody.File, f store.Filter, forwards bool, after *store.Cursor, limit int, visit func(*event.Event) error) error
	// Extent returns the times of the first and last event that f selects, and how many it selects.
	Extent(ctx context.Context, files []custody.File, f store.Filter) (first, last event.Time, n int64, err error)
	CountBy(ctx context.Context, files []custody.File, f store.Filter, origin event.Time, step int64) (map[int64]int64, error)
	// Values visits each value of each of the columns, with how many events hold it.
	Values(ctx context.Context, files []custody.File, f store.Filter, columns []event.Column, visit func(column int, value string, n int64) error) error
	// Blocks lists in order the blocks in which f selects an event. An event's block is its
	// position divided by size.
	Blocks(ctx context.Context, files []custody.File, f store.Filter, size int64) ([]int64, error)
}
