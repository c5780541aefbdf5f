package rowindex

import (
	"crypto/sha256"
	"errors"

	"cairn/internal/ledger"
)

// The journal is emptied at either bound. They limit what a process must read when it
// starts, and how long the commit that empties it takes.
const (
	maxJournalPages   = 256
	maxJournalChanges = 8192
)

// A journal is the sum of the pages numbered -1, -2 and so on. Each page holds the hash of
// the one before, and then the changes of one commit. A journal is never modified.
type journal struct {
	pages int64
	// hash is that of the newest page.
	hash ledger.Hash
	// entries holds the latest change of each key, in order of key.
	entries []Entry
	// changes counts every change in the pages.
	changes int
}

// with returns the journal that has one more page, which holds changes.
func (j *journal) with(page []byte, changes []Entry) *journal {
	return &journal{j.pages + 1, sha256.Sum256(page), merge(j.entries, changes), j.changes + len(changes)}
}

// loadJournal reads only the pages that the cache lacks, if it holds an earlier part of
// the same journal.
func (x *Index) loadJournal() (err error) {
	x.journal, err = x.catchUp(x.cache.journal())
	if errors.Is(err, ErrDamaged) {
		x.journal, err = x.catchUp(&journal{})
	}
	if err == nil {
		x.cache.putJournal(x.journal)
	}
	return err
}

// catchUp adds the pages that come after known. It fails with ErrDamaged unless their
// hashes lead from the head back to known.
func (x *Index) catchUp(known *journal) (*journal, error) {
	var numbers []int64
	for n := known.pages + 1; n <= x.head.JournalPages; n++ {
		numbers = append(numbers, -n)
	}
	pages, err := x.read(numbers)
	if err != nil {
		return nil, err
	}
	want := x.head.JournalHash
	for n := x.head.JournalPages; n > known.pages; n-- {
		if sha256.Sum256(pages[-n]) != want {
			return nil, ErrDamaged
		}
		want = ledger.Hash(pages[-n])
	}
	if want != known.hash {
		return nil, ErrDamaged
	}
	for _, number := range numbers {
		page := pages[number]
		known = known.with(page, readEntries(page[len(want):]))
	}
	return known, nil
}

func (x *Index) journalIsFull() bool {
	return x.journal.pages >= maxJournalPages || x.journal.changes+len(x.changes) > maxJournalChanges
}

// extendJournal saves the changes as one more page.
func (x *Index) extendJournal(saved *Saved) {
	previous := x.journal.hash
	page := appendEntries(previous[:], x.changes)
	x.journal = x.journal.with(page, x.changes)
	x.head.JournalPages, x.head.JournalHash = x.journal.pages, x.journal.hash
	saved.Written[-x.journal.pages] = page
}

// emptyJournal saves the journal's changes, and the new ones, in the tree.
func (x *Index) emptyJournal(saved *Saved) error {
	if err := x.updateTree(merge(x.journal.entries, x.changes), saved); err != nil {
		return err
	}
	for n := range x.journal.pages {
		saved.Removed = append(saved.Removed, -n-1)
	}
	x.journal = &journal{}
	x.head.JournalPages, x.head.JournalHash = 0, ledger.Hash{}
	return nil
}
