package segment

// Comparing a row with its leaf costs several times as much as reading it. So a Reader keeps a
// short hash, or print, of each row that has matched, and later compares only that.

import (
	"context"
	"fmt"
	"hash/maphash"
	"reflect"
	"sync/atomic"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// printSeed never leaves the process, so whoever edits a row cannot choose its print.
var printSeed = maphash.MakeSeed()

func printOfColumns(e *event.Event) uint64 { return maphash.Comparable(printSeed, *e) }
func printOfBytes(bytes []byte) uint64     { return maphash.Bytes(printSeed, bytes) }

// windowPrints holds the prints of the sound rows of one window.
type windowPrints struct {
	// lastCustody is the newest custody event when they were checked. A later redaction may make
	// one of those rows wrong.
	lastCustody    int64
	columns, bytes [store.RowWindow]atomic.Uint64
}

func (p *windowPrints) add(e *event.Event, bytes uint64) {
	p.bytes[e.Position%store.RowWindow].Store(bytes)
	p.columns[e.Position%store.RowWindow].Store(printOfColumns(e))
}

func (p *windowPrints) hasColumns(e *event.Event) bool {
	return p.columns[e.Position%store.RowWindow].Load() == printOfColumns(e)
}

// hasOtherBytes reports whether e is a row that was checked, and had other bytes then.
func (p *windowPrints) hasOtherBytes(e *event.Event, bytes []byte) bool {
	return p.bytes[e.Position%store.RowWindow].Load() != printOfBytes(bytes) && p.hasColumns(e)
}

func (r *Reader) printsKey(position int64) cacheKey {
	return cacheKey{origin: r, what: "prints", number: position / store.RowWindow}
}

// printsOf returns the prints of a position's window, which are empty if none were made under that custody.
func (r *Reader) printsOf(position, lastCustody int64) *windowPrints {
	if prints := r.knownPrints(position); prints != nil && prints.lastCustody == lastCustody {
		return prints
	}
	prints := &windowPrints{lastCustody: lastCustody}
	printCache.Set(r.printsKey(position), cacheEntry{value: prints, size: int(reflect.TypeFor[windowPrints]().Size())})
	return prints
}

// knownPrints returns nil if there are none for a position's window.
func (r *Reader) knownPrints(position int64) *windowPrints {
	entry, _ := printCache.GetIfPresent(r.printsKey(position))
	prints, _ := entry.value.(*windowPrints)
	return prints
}

// errBytesChanged is the damage of an event whose bytes are not those with which it matched its leaf.
var errBytesChanged = fmt.Errorf("%w: its bytes have changed since they were checked; try again", ledger.ErrNotIncluded)

// EachCheckedBytes is EachBytes for events that a search has found. Bytes that have changed since
// that search compared them with the ledger are damage. The next search then compares them again.
func (r *Reader) EachCheckedBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error {
	return r.EachBytes(ctx, events, r.checkingPrints(events, visit))
}

// checkingPrints returns a visit that gives errBytesChanged in place of changed bytes.
func (r *Reader) checkingPrints(events []event.Event, visit store.BytesVisit) store.BytesVisit {
	var prints *windowPrints
	window := int64(-1)
	return func(i int, bytes []byte, d *store.Delivery, damage error) error {
		e := &events[i]
		if e.Position/store.RowWindow != window {
			window, prints = e.Position/store.RowWindow, r.knownPrints(e.Position)
		}
		if damage != nil || prints == nil || !prints.hasOtherBytes(e, bytes) {
			return visit(i, bytes, d, damage)
		}
		printCache.Invalidate(r.printsKey(e.Position))
		r.NoteDamage(e.Position)
		return visit(i, nil, d, errBytesChanged)
	}
}
