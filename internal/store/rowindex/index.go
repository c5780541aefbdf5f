// Package rowindex is a map from the keys of rows to their hashes that can be kept in a
// database which is not trusted. Whoever holds the true Head can tell, for any range of
// keys, exactly which rows should exist and what they should hold. So an edited, added,
// deleted or older row is noticed by the read that meets it.
//
// The map is a Merkle B-tree, with a journal of recent changes in front of it. A commit
// usually adds one small page to the journal. Once the journal is long, its changes move
// into the tree together. The package does no I/O of its own, and holds no secret.
package rowindex

import (
	"errors"
	"slices"
	"strings"

	"cairn/internal/ledger"
)

// A Head commits to the whole index. The zero Head is that of an empty index.
type Head struct {
	// RootPage is the number of the tree's top page, or 0 if the tree is empty.
	RootPage int64       `json:"root_page"`
	RootHash ledger.Hash `json:"root_hash"`
	// LastPage is the highest number that a page of the tree has had.
	LastPage int64 `json:"last_page"`
	// JournalPages counts the journal's pages, and JournalHash is the hash of the newest.
	JournalPages int64       `json:"journal_pages"`
	JournalHash  ledger.Hash `json:"journal_hash"`
	// Incomplete means that some entries were lost, so a row with no entry may be genuine.
	Incomplete bool `json:"incomplete"`
}

// An Entry is a row's key and hash. In a change, the zero hash removes the key.
type Entry struct {
	Key  string
	Hash ledger.Hash
	// page is set in an inner node of the tree, where an entry stands for a child: Key is
	// the child's first key, and Hash is the hash of its page.
	page int64
}

func (e Entry) removes() bool { return e.Hash == ledger.Hash{} }

// A Range holds the keys from From up to, but not including, To.
type Range struct{ From, To string }

// A PageReader returns those of the pages that exist.
type PageReader func(numbers []int64) (map[int64][]byte, error)

// ErrDamaged means that the journal is not the one that the Head names. Any entry of the
// tree might then be out of date, so nothing of the index can be used.
var ErrDamaged = errors.New("the journal of the row index is damaged")

// An Index is the map as of one Head, with the changes that are not yet saved. It is for
// one goroutine.
type Index struct {
	head    Head
	read    PageReader
	cache   *Cache
	journal *journal
	// changes is in order of key.
	changes []Entry
}

// Open reads the journal that head names. cache may be nil.
func Open(head Head, read PageReader, cache *Cache) (*Index, error) {
	x := &Index{head: head, read: read, cache: cache}
	if err := x.loadJournal(); err != nil {
		return nil, err
	}
	return x, nil
}

// New returns an empty index. The caller removes any pages that are stored.
func New(incomplete bool, read PageReader, cache *Cache) *Index {
	return &Index{head: Head{Incomplete: incomplete}, read: read, cache: cache, journal: &journal{}}
}

// Incomplete reports whether entries are known to be lost. It becomes true when a read
// meets a damaged page.
func (x *Index) Incomplete() bool { return x.head.Incomplete }

// Find returns the hash of each key in the ranges, which may overlap. It reads about one
// page for each level of the tree and each range.
func (x *Index) Find(ranges []Range) (map[string]ledger.Hash, error) {
	ranges = disjoint(ranges)
	found := map[string]ledger.Hash{}
	take := func(entries []Entry, ranges []Range) {
		for _, r := range ranges {
			for _, e := range within(entries, r) {
				if e.removes() {
					delete(found, e.Key)
				} else {
					found[e.Key] = e.Hash
				}
			}
		}
	}
	if err := x.eachLeaf(x.root(), ranges, take); err != nil {
		return nil, err
	}
	take(x.journal.entries, ranges)
	take(x.changes, ranges)
	return found, nil
}

// Put adds, replaces and removes entries. Of two for one key, the later counts.
func (x *Index) Put(entries []Entry) {
	entries = slices.Clone(entries)
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	entries = slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key == b.Key })
	x.changes = merge(x.changes, entries)
}

// A Saved is what must be stored, in one transaction, for Head to be the index's head.
type Saved struct {
	Head    Head
	Written map[int64][]byte
	Removed []int64
}

// Save returns the pages that hold the changes. With compact set it empties the journal
// into the tree, so that no page is left that holds a removed key.
func (x *Index) Save(compact bool) (Saved, error) {
	saved := Saved{Written: map[int64][]byte{}}
	switch {
	case compact || x.journalIsFull():
		if err := x.emptyJournal(&saved); err != nil {
			return Saved{}, err
		}
	case len(x.changes) > 0:
		x.extendJournal(&saved)
	}
	x.changes = nil
	x.cache.putJournal(x.journal)
	saved.Head = x.head
	return saved, nil
}

// Reread returns a copy of x that takes nothing from memory but the unsaved changes, and
// the numbers of the pages that belong to it. It reads every page, so the copy is
// Incomplete if any is damaged.
func (x *Index) Reread() (_ *Index, pages map[int64]bool, err error) {
	pages = map[int64]bool{}
	noting := func(numbers []int64) (map[int64][]byte, error) {
		for _, number := range numbers {
			pages[number] = true
		}
		return x.read(numbers)
	}
	fresh, err := Open(x.head, noting, nil)
	if errors.Is(err, ErrDamaged) {
		fresh = New(true, x.read, nil)
	} else if err != nil {
		return nil, nil, err
	}
	fresh.changes = x.changes
	everything := []Range{{From: "", To: afterAllKeys}}
	if err := fresh.eachLeaf(fresh.root(), everything, func([]Entry, []Range) {}); err != nil {
		return nil, nil, err
	}
	return fresh, pages, nil
}
