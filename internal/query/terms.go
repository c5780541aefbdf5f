package query

import "slices"

// NeedsBytes reports whether matching needs more than an event's columns.
func (q *Query) NeedsBytes() bool { return ReadsBytes(q.Root) }

// ReadsBytes reports whether any term within node is about an event's bytes.
func ReadsBytes(node Node) bool { return AnyTerm(node, readsBytes) }

func readsBytes(term Node) bool {
	switch term.(type) {
	case Raw, JSON, JSONTest:
		return true
	}
	return false
}

// AnyTerm reports whether wanted is true of any term within node.
func AnyTerm(node Node, wanted func(term Node) bool) bool {
	within := func(n Node) bool { return AnyTerm(n, wanted) }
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

// Words returns strings that every match of a term holds, in some case, in the value that the
// term is about. It may return none.
func Words(term Node) []string {
	switch t := term.(type) {
	case Text:
		return []string{t.Needle}
	case Raw:
		return []string{t.Needle}
	case Column:
		return t.Pattern
	case JSON:
		return t.Pattern
	case ColumnTest:
		return Words(t.Wider())
	case JSONTest:
		return Words(t.Wider())
	}
	return nil
}
