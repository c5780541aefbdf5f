package rowindex

import (
	"encoding/binary"
	"slices"
	"strings"

	"cairn/internal/ledger"
)

// afterAllKeys is above every key, because keys are UTF-8.
const afterAllKeys = "\xff"

// Only returns the range that holds one key.
func Only(key string) Range { return Range{From: key, To: key + "\x00"} }

// Under returns the range of the keys that start with prefix.
func Under(prefix string) Range { return Range{From: prefix, To: prefix + afterAllKeys} }

// disjoint returns the same keys as ranges that are in order and do not overlap.
func disjoint(ranges []Range) []Range {
	sorted := slices.SortedFunc(slices.Values(ranges), func(a, b Range) int { return strings.Compare(a.From, b.From) })
	var joined []Range
	for _, r := range sorted {
		last := len(joined) - 1
		if last >= 0 && r.From <= joined[last].To {
			joined[last].To = max(joined[last].To, r.To)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// countBelow returns how many of the sorted entries have a key below key.
func countBelow(entries []Entry, key string) int {
	n, _ := slices.BinarySearchFunc(entries, key, func(e Entry, key string) int { return strings.Compare(e.Key, key) })
	return n
}

// within returns those of the sorted entries that are in r.
func within(entries []Entry, r Range) []Entry {
	entries = entries[countBelow(entries, r.From):]
	return entries[:countBelow(entries, r.To)]
}

// merge joins two sorted lists into a new one. Where both have a key, newer wins.
func merge(older, newer []Entry) []Entry {
	merged := make([]Entry, 0, len(older)+len(newer))
	for _, e := range newer {
		n := countBelow(older, e.Key)
		merged = append(merged, older[:n]...)
		merged = append(merged, e)
		older = older[n:]
		if len(older) > 0 && older[0].Key == e.Key {
			older = older[1:]
		}
	}
	return append(merged, older...)
}

// appendEntries writes each entry as its key's length, its key, its hash and its page.
func appendEntries(page []byte, entries []Entry) []byte {
	for _, e := range entries {
		page = binary.AppendUvarint(page, uint64(len(e.Key)))
		page = append(page, e.Key...)
		page = append(page, e.Hash[:]...)
		page = binary.AppendVarint(page, e.page)
	}
	return page
}

// readEntries reads what appendEntries wrote. Its caller has checked the page's hash, so
// the bytes are Cairn's own.
func readEntries(page []byte) []Entry {
	var entries []Entry
	for len(page) > 0 {
		var e Entry
		length, size := binary.Uvarint(page)
		page = page[size:]
		e.Key, page = string(page[:length]), page[length:]
		e.Hash, page = ledger.Hash(page), page[len(e.Hash):]
		e.page, size = binary.Varint(page)
		page = page[size:]
		entries = append(entries, e)
	}
	return entries
}
