package verify

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

// maxListed is the most runs of damage, and the most mismatched rows, that a report lists.
const maxListed = 1000

// addDamage records a fault at the positions from first to last. The hashes in seen are those
// of what is stored there now. Acknowledgements hold the result, so the hashing must not change.
func (r *Report) addDamage(fault event.Fault, first, last int64, seen ...ledger.Hash) {
	sum := r.recordRun(fault, first, last)
	for _, hash := range seen {
		*sum = sha256.Sum256(append(sum[:], hash[:]...))
	}
}

// addDamageAt is addDamage for one position.
func (r *Report) addDamageAt(fault event.Fault, position int64, seen ...ledger.Hash) {
	r.addDamage(fault, position, position, seen...)
}

// recordRun extends the fault's latest run if the positions touch it, and otherwise starts a
// run. It returns the Seen hash of whatever now holds the positions.
func (r *Report) recordRun(fault event.Fault, first, last int64) *ledger.Hash {
	if i, found := r.latestRun[fault]; found {
		run := &r.Damage[i]
		if first >= run.First && first-1 <= run.Last {
			run.Last = max(run.Last, last)
			return &run.Seen
		}
	}
	if len(r.Damage) == maxListed {
		r.More.Positions += last - first + 1
		r.More.Seen = sha256.Sum256(fmt.Appendf(r.More.Seen[:], "%s %d %d", fault, first, last))
		return &r.More.Seen
	}

	if r.latestRun == nil {
		r.latestRun = map[event.Fault]int{}
	}
	i := len(r.Damage)
	r.latestRun[fault] = i
	r.Damage = append(r.Damage, event.Damage{Fault: fault, First: first, Last: last})
	return &r.Damage[i].Seen
}

// sortDamage puts the damage in order of position, once the check has ended.
func (r *Report) sortDamage() {
	slices.SortStableFunc(r.Damage, func(a, b event.Damage) int { return cmp.Compare(a.First, b.First) })
	r.latestRun = nil
}

func (r *Report) addProblem(problem event.Problem) {
	r.Problems = append(r.Problems, problem)
}

// damageCovers reports whether one of the runs holds position.
func damageCovers(damage []event.Damage, position int64) bool {
	return slices.ContainsFunc(damage, func(d event.Damage) bool { return d.First <= position && position <= d.Last })
}
