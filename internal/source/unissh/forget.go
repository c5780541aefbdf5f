package unissh

import (
	"slices"
	"strconv"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source"
)

// RemovesAccess reports whether undoing an event of this name lets someone back in.
func RemovesAccess(name string) bool { return removesAccess[name] }

// unquoted returns as much of an event's name as the checker needs.
func unquoted(name string) string {
	if removesAccess[name] {
		return name
	}
	return ""
}

// EventName returns the name that a rollback's finding gives to a stored entry's event.
func EventName(e *event.Event) string { return shortName(e.Type) }

// Account returns the account that a stored entry names, if it names one. It undoes describe.
func Account(e *event.Event) string {
	switch {
	case byAccount[e.Type]:
		return shortName(e.Actor)
	case strings.Contains(e.Text, " account="+e.Target):
		return shortName(e.Target)
	}
	return ""
}

// SeqsIn returns the seqs of the erased entries that one value of the checker's state speaks of.
func SeqsIn(key string, value []byte, erased func(position int64) bool) (seqs []int64) {
	digits, isPage := strings.CutPrefix(key, pagePrefix)
	number, err := strconv.ParseInt(digits, 10, 64)
	if !isPage || err != nil {
		return nil
	}
	for _, n := range slices.Concat(decodePage(number, value)[:]...) {
		if erased(n.position) {
			seqs = append(seqs, n.seq)
		}
	}
	return seqs
}

// Forget takes the content of erased entries, which have those seqs, out of the state. Their
// hashes stay, since the entries after them are checked against those.
//
// An entry that still waits for the one before it can then never be checked. It stays
// unproven, and does not count as broken.
func Forget(s source.State, seqs []int64, erased func(position int64) bool) {
	c := Checker{}.load(s)
	for _, seq := range seqs {
		for _, n := range c.at(seq) {
			if erased(n.position) && !n.linked {
				n.erased = n.erased || !c.broken(n)
				s.Set(recordKey(n), nil)
			}
		}
	}
	c.save()
	if s.Get(undoneKey) != nil {
		c.undone.load(s)
		c.undone.save(s)
	}
}
