package query

import "slices"

// NeedsBytes reports whether matching needs more than an event's columns.
func (q *Query) NeedsBytes() bool { return anyTerm(q.Root, readsBytes) }

// NeedsMatch reports whether Narrow may select events that do not match.
func (q *Query) NeedsMatch() bool { return needsMatch(q.Root) }

func needsMatch(node Node) bool {
	return anyTerm(node, func(term Node) bool {
		_, isTest := term.(ColumnTest)
		return isTest || readsBytes(term)
	})
}

func readsBytes(term Node) bool {
	switch term.(type) {
	case Raw, JSON, JSONTest:
		return true
	}
	return false
}

// anyTerm reports whether wanted is true of any term within node.
func anyTerm(node Node, wanted func(term Node) bool) bool {
	within := func(n Node) bool { return anyTerm(n, wanted) }
	switch n := node.(type) {
	case And:
		return slices.ContainsFunc(n, within)
	case Or:
		return slices.ContainsFunc(n, within)
	case Not:
		return within(n.Node)
	}
	return wanted(node)
}

// Wider returns a condition without tests that every match of n satisfies. Nil is true.
func (n ColumnTest) Wider() Node {
	var nodes []Node
	for _, pattern := range n.Test.outline() {
		nodes = append(nodes, Column{Name: n.Name, Pattern: pattern})
	}
	if nodes == nil && !n.Test.Match("") {
		return Not{Column{Name: n.Name, Pattern: Pattern{""}}}
	}
	return join[Or](nodes)
}

// Wider returns a condition without tests that every match of n satisfies. Nil is true.
func (n JSONTest) Wider() Node {
	var nodes []Node
	for _, pattern := range n.Test.outline() {
		nodes = append(nodes, JSON{Path: n.Path, Pattern: pattern})
	}
	return join[Or](nodes)
}

// Narrow returns a condition that every match satisfies, made of Text and Column terms
// alone. It takes each term about the bytes as a separate unknown. The database
// applies it, and Match decides among what is left. It is nil if nothing can be
// ruled out, and Root unless NeedsMatch.
func (q *Query) Narrow() Node { return necessary(q.Root) }

// necessary returns a condition on columns that node implies. Nil is true.
func necessary(node Node) Node {
	if !needsMatch(node) {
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
	case ColumnTest:
		return n.Wider()
	}
	return nil
}

// sufficient returns a condition on columns that implies node. Nil is false.
func sufficient(node Node) Node {
	if !needsMatch(node) {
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
