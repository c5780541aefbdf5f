package query

import "slices"

// NeedsBytes reports whether matching needs more than an event's columns.
func (q *Query) NeedsBytes() bool { return needsBytes(q.Root) }

func needsBytes(node Node) bool {
	switch n := node.(type) {
	case And:
		return slices.ContainsFunc(n, needsBytes)
	case Or:
		return slices.ContainsFunc(n, needsBytes)
	case Not:
		return needsBytes(n.Node)
	case Raw, JSON:
		return true
	}
	return false
}

// Narrow returns the strongest condition on columns alone that every match
// satisfies, taking each Raw and JSON term as a separate unknown. The database
// applies it, and Match decides among what is left. It is nil if nothing can be
// ruled out, and Root unless NeedsBytes.
func (q *Query) Narrow() Node { return necessary(q.Root) }

// necessary returns a condition on columns that node implies. Nil is true.
func necessary(node Node) Node {
	if !needsBytes(node) {
		return node
	}
	switch n := node.(type) {
	case And:
		return join[And](known(n, necessary))
	case Or:
		if nodes := known(n, necessary); len(nodes) == len(n) {
			return join[Or](nodes)
		}
	case Not:
		return negate(sufficient(n.Node))
	}
	return nil
}

// sufficient returns a condition on columns that implies node. Nil is false.
func sufficient(node Node) Node {
	if !needsBytes(node) {
		return node
	}
	switch n := node.(type) {
	case Or:
		return join[Or](known(n, sufficient))
	case And:
		if nodes := known(n, sufficient); len(nodes) == len(n) {
			return join[And](nodes)
		}
	case Not:
		return negate(necessary(n.Node))
	}
	return nil
}

func known(nodes []Node, bound func(Node) Node) []Node {
	var bounds []Node
	for _, node := range nodes {
		if b := bound(node); b != nil {
			bounds = append(bounds, b)
		}
	}
	return bounds
}

// negate keeps nil, whose meaning flips between necessary and sufficient.
func negate(node Node) Node {
	if node == nil {
		return nil
	}
	return Not{node}
}
