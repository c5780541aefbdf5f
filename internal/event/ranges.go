package event

import (
	"slices"
	"sort"
)

// A Range is its first and its last number.
type Range [2]int64

// Ranges is a set of numbers from 0 to math.MaxInt64-1, as sorted runs that do not
// touch. Its size follows the number of holes, not of members.
type Ranges []Range

// Between returns the numbers from first to last, which may be none.
func Between(first, last int64) Ranges {
	if first > last {
		return nil
	}
	return Ranges{{first, last}}
}

// find returns the index of the first run that ends at or after n.
func (r Ranges) find(n int64) int {
	return sort.Search(len(r), func(i int) bool { return r[i][1] >= n })
}

// Has reports whether n is a member.
func (r Ranges) Has(n int64) bool {
	i := r.find(n)
	return i < len(r) && r[i][0] <= n
}

// Add adds the numbers from first to last.
func (r *Ranges) Add(first, last int64) {
	if first > last {
		return
	}
	start := r.find(first - 1)
	end := start
	for ; end < len(*r) && (*r)[end][0] <= last+1; end++ {
		first, last = min(first, (*r)[end][0]), max(last, (*r)[end][1])
	}
	*r = slices.Replace(*r, start, end, Range{first, last})
}

// Set adds or removes n.
func (r *Ranges) Set(n int64, member bool) {
	if member {
		r.Add(n, n)
	} else if r.Has(n) {
		i := r.find(n)
		run := (*r)[i]
		below, above := Between(run[0], n-1), Between(n+1, run[1])
		*r = slices.Replace(*r, i, i+1, append(below, above...)...)
	}
}

// Minus returns the members of r that are not in other.
func (r Ranges) Minus(other Ranges) (rest Ranges) {
	for _, run := range r {
		next := run[0]
		for i := other.find(next); i < len(other) && other[i][0] <= run[1]; i++ {
			rest = append(rest, Between(next, other[i][0]-1)...)
			next = other[i][1] + 1
		}
		rest = append(rest, Between(next, run[1])...)
	}
	return rest
}

// Within returns the members of r from first to last.
func (r Ranges) Within(first, last int64) (inside Ranges) {
	for _, run := range r {
		inside = append(inside, Between(max(run[0], first), min(run[1], last))...)
	}
	return inside
}

// Bounds returns the lowest and the highest member, or zeros if there is none.
func (r Ranges) Bounds() (first, last int64) {
	if len(r) == 0 {
		return 0, 0
	}
	return r[0][0], r[len(r)-1][1]
}

// Holes returns the numbers between the lowest and the highest member that are absent.
func (r Ranges) Holes() Ranges {
	if len(r) == 0 {
		return nil
	}
	return Between(r.Bounds()).Minus(r)
}

// Count returns the number of members.
func (r Ranges) Count() (n int64) {
	for _, run := range r {
		n += run[1] - run[0] + 1
	}
	return n
}

// Members yields each member, lowest first.
func (r Ranges) Members(yield func(int64) bool) {
	for _, run := range r {
		for n := run[0]; n <= run[1]; n++ {
			if !yield(n) {
				return
			}
		}
	}
}

// MaxListed is the most ranges, ids or entries in one finding's evidence.
const MaxListed = 100

// An Extent is Ranges as evidence: exact in its count, and bounded in size.
type Extent struct {
	Count  int64  `json:"count"`
	Ranges Ranges `json:"ranges"`
}

// Extent lists the first MaxListed runs.
func (r Ranges) Extent() Extent { return Extent{r.Count(), r[:min(len(r), MaxListed)]} }
