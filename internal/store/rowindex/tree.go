package rowindex

import (
	"crypto/sha256"
	"slices"
	"sort"
)

// maxEntries bounds a node. With keys of the usual length, a full page is about 5 KB.
const maxEntries = 64

// A node is a page of the tree, in order of key. It is never modified. Nodes split as
// they grow and go when they are empty, but are not joined, so leaves may differ in depth.
type node []Entry

func (n node) isLeaf() bool { return len(n) == 0 || n[0].page == 0 }

// root returns a node whose only child is the tree's top page.
func (x *Index) root() node {
	if x.head.RootPage == 0 {
		return nil
	}
	return node{{Hash: x.head.RootHash, page: x.head.RootPage}}
}

// load returns the node that each entry stands for. A page that is absent or has another
// hash reads as an empty node, and makes the index incomplete.
func (x *Index) load(children []Entry) ([]node, error) {
	nodes := make([]node, len(children))
	var wanted []int64
	for i, child := range children {
		nodes[i] = x.cache.node(child.Hash)
		if nodes[i] == nil {
			wanted = append(wanted, child.page)
		}
	}
	pages, err := x.read(wanted)
	if err != nil {
		return nil, err
	}
	for i, child := range children {
		if nodes[i] != nil {
			continue
		}
		page := pages[child.page]
		if sha256.Sum256(page) != child.Hash {
			x.head.Incomplete = true
			continue
		}
		nodes[i] = readEntries(page)
		x.cache.putNode(child.Hash, nodes[i], len(page))
	}
	return nodes, nil
}

// eachLeaf visits each leaf under n that may hold a key of the disjoint ranges, with the
// ranges that concern it.
func (x *Index) eachLeaf(n node, ranges []Range, visit func([]Entry, []Range)) error {
	if n.isLeaf() {
		visit(n, ranges)
		return nil
	}
	var children []Entry
	var shares [][]Range
	for i, child := range n {
		// A child holds the keys from its own first key up to the next child's.
		share := ranges[sort.Search(len(ranges), func(r int) bool { return ranges[r].To > child.Key }):]
		if i+1 < len(n) {
			share = share[:sort.Search(len(share), func(r int) bool { return share[r].From >= n[i+1].Key })]
		}
		if len(share) > 0 {
			children = append(children, child)
			shares = append(shares, share)
		}
	}
	nodes, err := x.load(children)
	if err != nil {
		return err
	}
	for i, child := range nodes {
		if err := x.eachLeaf(child, shares[i], visit); err != nil {
			return err
		}
	}
	return nil
}

// updateTree applies sorted changes, and makes the head name the new root.
func (x *Index) updateTree(changes []Entry, saved *Saved) error {
	top, err := x.update(x.root(), changes, saved)
	if err != nil {
		return err
	}
	for len(top) > 1 || len(top) == 1 && top.isLeaf() {
		top = x.write(top, 0, saved)
	}
	var root Entry
	if len(top) == 1 {
		root = top[0]
	}
	x.head.RootPage, x.head.RootHash = root.page, root.Hash
	return nil
}

// update writes the changed pages below n, and returns n's new entries. There may be too
// many of those for one page, or none.
func (x *Index) update(n node, changes []Entry, saved *Saved) (node, error) {
	if n.isLeaf() {
		return slices.DeleteFunc(merge(n, changes), Entry.removes), nil
	}
	shares := make([][]Entry, len(n))
	var touched []Entry
	for i, child := range n {
		count := len(changes)
		if i+1 < len(n) {
			count = countBelow(changes, n[i+1].Key)
		}
		shares[i], changes = changes[:count], changes[count:]
		if count > 0 {
			touched = append(touched, child)
		}
	}
	nodes, err := x.load(touched)
	if err != nil {
		return nil, err
	}
	var updated node
	for i, child := range n {
		if len(shares[i]) == 0 {
			updated = append(updated, child)
			continue
		}
		entries, err := x.update(nodes[0], shares[i], saved)
		if err != nil {
			return nil, err
		}
		nodes = nodes[1:]
		updated = append(updated, x.write(entries, child.page, saved)...)
	}
	return updated, nil
}

// write saves entries in as few pages as hold them, and returns an entry for each page.
// The first page takes the number reuse, unless that is 0.
func (x *Index) write(entries node, reuse int64, saved *Saved) node {
	if len(entries) == 0 {
		saved.Removed = append(saved.Removed, reuse)
		return nil
	}
	pages := (len(entries) + maxEntries - 1) / maxEntries
	perPage := (len(entries) + pages - 1) / pages
	var written node
	for part := range slices.Chunk(entries, perPage) {
		number := reuse
		if number == 0 {
			x.head.LastPage++
			number = x.head.LastPage
		}
		reuse = 0
		page := appendEntries(nil, part)
		hash := sha256.Sum256(page)
		saved.Written[number] = page
		x.cache.putNode(hash, part, len(page))
		written = append(written, Entry{Key: part[0].Key, Hash: hash, page: number})
	}
	return written
}
