package sieve

import (
	"slices"

	"cairn/internal/query"
)

// A Probe reports whether a block with these bits may hold a match.
type Probe func(bits *[Size]byte) bool

// common are the columns whose values are in too many blocks to be worth asking for.
var common = []string{"source", "sender", "type", "actor", "auid", "uid", "outcome"}

// For returns the probe for a query, or nil if no sieve can rule a block out.
func For(node query.Node) Probe {
	switch n := node.(type) {
	case query.And:
		probes := slices.DeleteFunc(forEach(n), func(p Probe) bool { return p == nil })
		if len(probes) == 0 {
			return nil
		}
		return func(bits *[Size]byte) bool {
			return !slices.ContainsFunc(probes, func(p Probe) bool { return !p(bits) })
		}
	case query.Or:
		probes := forEach(n)
		if slices.ContainsFunc(probes, func(p Probe) bool { return p == nil }) {
			return nil
		}
		return func(bits *[Size]byte) bool { return slices.ContainsFunc(probes, func(p Probe) bool { return p(bits) }) }
	case query.Text:
		return holding(n.Needle)
	case query.Raw:
		return holding(n.Needle)
	case query.JSON:
		return holding(n.Pattern...)
	case query.JSONTest:
		return For(n.Wider())
	case query.ColumnTest:
		return For(n.Wider())
	case query.Column:
		if !slices.Contains(common, n.Name) {
			return holding(n.Pattern...)
		}
	}
	return nil
}

func forEach(nodes []query.Node) []Probe {
	probes := make([]Probe, len(nodes))
	for i, n := range nodes {
		probes[i] = For(n)
	}
	return probes
}

// holding asks for every run of four word characters in the parts.
func holding(parts ...string) Probe {
	var wanted []uint16
	for _, part := range parts {
		var run uint32
		for i, length := 0, 0; i < len(part); i++ {
			letter := letters[part[i]]
			run = run<<8 | uint32(letter)
			length++
			if letter == 0 {
				length = 0
			} else if length >= 4 {
				wanted = append(wanted, bit(run))
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return func(bits *[Size]byte) bool {
		return !slices.ContainsFunc(wanted, func(n uint16) bool { return bits[n>>3]&(1<<(n&7)) == 0 })
	}
}
