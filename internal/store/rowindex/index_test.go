package rowindex

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"cairn/internal/ledger"
)

// stored is an index in a database that is a map.
type stored struct {
	t     *testing.T
	head  Head
	pages map[int64][]byte
	reads int
}

func newStored(t *testing.T) *stored { return &stored{t: t, pages: map[int64][]byte{}} }

func (s *stored) read(numbers []int64) (map[int64][]byte, error) {
	s.reads += len(numbers)
	return s.pages, nil
}

func (s *stored) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stored) open(cache *Cache) *Index {
	s.t.Helper()
	x, err := Open(s.head, s.read, cache)
	s.must(err)
	return x
}

func (s *stored) save(x *Index, compact bool) {
	s.t.Helper()
	saved, err := x.Save(compact)
	s.must(err)
	for _, number := range saved.Removed {
		delete(s.pages, number)
	}
	maps.Copy(s.pages, saved.Written)
	s.head = saved.Head
}

func key(n int) string { return fmt.Sprintf("key %05d", n) }

func entries(from, to int) (all []Entry) {
	for n := from; n < to; n++ {
		all = append(all, Entry{Key: key(n), Hash: sha256.Sum256([]byte(key(n)))})
	}
	return all
}

func TestItAgreesWithAMapThroughCommitsOfTwoInstances(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, model := newStored(t), map[string]ledger.Hash{}
		caches := []*Cache{{}, {}}
		keys := []int{5, 300, 9000}[seed%3]
		for commit := range 400 {
			x, next := s.open(caches[random.IntN(2)]), maps.Clone(model)
			var changes []Entry
			for range random.IntN(1 + keys/50 + 3) {
				e := Entry{Key: key(random.IntN(keys))}
				// The index grows at first, and then shrinks.
				if random.IntN(400) < commit {
					delete(next, e.Key)
				} else {
					e.Hash = sha256.Sum256(fmt.Append(nil, random.Int()))
					next[e.Key] = e.Hash
				}
				changes = append(changes, e)
			}
			x.Put(changes)

			from := random.IntN(keys)
			ranges := []Range{{key(from), key(from + 90)}, Only(key(random.IntN(keys))), Under("key 001"), Only(key(from))}
			found, err := x.Find(ranges)
			s.must(err)
			want := maps.Clone(next)
			maps.DeleteFunc(want, func(k string, _ ledger.Hash) bool {
				return !slices.ContainsFunc(ranges, func(r Range) bool { return r.From <= k && k < r.To })
			})
			if !maps.Equal(found, want) || x.Incomplete() {
				t.Fatalf("seed %d, commit %d: found %d entries, want %d", seed, commit, len(found), len(want))
			}

			if random.IntN(20) == 0 { // The commit fails after the cache has seen it.
				_, err := x.Save(random.IntN(2) == 0)
				s.must(err)
				continue
			}
			s.save(x, seed >= 3 && random.IntN(10) == 0)
			model = next
		}
		fresh, pages, err := s.open(nil).Reread()
		s.must(err)
		all, err := fresh.Find([]Range{Under("")})
		s.must(err)
		if !maps.Equal(all, model) || fresh.Incomplete() || len(pages) != len(s.pages) {
			t.Errorf("seed %d: %d entries of %d, in %d pages of %d", seed, len(all), len(model), len(pages), len(s.pages))
		}
	}
}

func TestEveryDamagedPageIsNoticedAndNeverBelieved(t *testing.T) {
	s := newStored(t)
	for _, batch := range [][]Entry{entries(0, 4500), {{Key: key(7)}}, entries(4500, 4503)} {
		x := s.open(nil)
		x.Put(batch)
		s.save(x, len(batch) > 100)
	}
	want, err := s.open(nil).Find([]Range{Under("")})
	s.must(err)
	for number, page := range s.pages {
		flipped := slices.Clone(page)
		flipped[len(page)/2] ^= 1
		for _, damaged := range [][]byte{nil, flipped, append(slices.Clone(page), 0), s.pages[number%5+1]} {
			if bytes.Equal(damaged, page) {
				continue
			}
			s.pages[number] = damaged
			x, err := Open(s.head, s.read, nil)
			if number < 0 && errors.Is(err, ErrDamaged) {
				continue
			}
			s.must(err)
			found, err := x.Find([]Range{Under("")})
			s.must(err)
			if !x.Incomplete() {
				t.Fatalf("damage to page %d was not noticed", number)
			}
			for k, hash := range found {
				if want[k] != hash {
					t.Fatalf("with page %d damaged, %q has a wrong hash", number, k)
				}
			}
		}
		s.pages[number] = page
	}
}

func TestADamagedPageLosesOnlyItsOwnEntries(t *testing.T) {
	s := newStored(t)
	x := s.open(nil)
	x.Put(entries(0, 640))
	s.save(x, true)
	s.pages[1] = nil

	x = s.open(nil)
	x.Put(entries(3, 4))
	s.save(x, true)
	found, err := s.open(nil).Find([]Range{Under("")})
	s.must(err)
	if !s.head.Incomplete || len(found) != 640-maxEntries+1 {
		t.Errorf("%d entries are left, under %+v", len(found), s.head)
	}
}

func TestALookupReadsOnePathAndThenNothing(t *testing.T) {
	s, cache := newStored(t), &Cache{}
	x := s.open(nil)
	x.Put(entries(0, 50_000))
	s.save(x, false)
	for _, want := range []int{3, 0} {
		s.reads = 0
		found, err := s.open(cache).Find([]Range{Only(key(31_415))})
		if err != nil || len(found) != 1 || s.reads != want {
			t.Errorf("found %d in %d reads, want 1 in %d: %v", len(found), s.reads, want, err)
		}
	}
}

func TestCompactingLeavesNoRemovedKeyInAnyPage(t *testing.T) {
	s := newStored(t)
	x := s.open(nil)
	x.Put(entries(0, 5000))
	s.save(x, true)
	x.Put([]Entry{{Key: key(0)}}) // It is the first key of a node at every level.
	s.save(x, true)
	for number, page := range s.pages {
		if bytes.Contains(page, []byte(key(0))) {
			t.Errorf("page %d holds the key", number)
		}
	}
}
