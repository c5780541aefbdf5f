package ledger

import (
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// A Tree appends to one epoch's Merkle tree. It holds only the unfinished tile
// of each level, which is all that the root depends on: 8 KiB a level.
// The zero value is the empty tree.
type Tree struct {
	size    int64
	edge    [][]byte
	filled  []Tile // since the last Flush
	flushed int64  // the size at the last Flush
}

// OpenTree loads the tree that c signed. It fails with ErrBadTile unless the
// tiles hash to c's root, so nothing unsigned is ever built on.
func OpenTree(c Checkpoint, read TileReader) (*Tree, error) {
	t := &Tree{size: c.Size, flushed: c.Size}
	for level := 0; c.Size>>(level*tileHeight) > 0; level++ {
		hashes, err := read.first(edgeTile(c.Size, level))
		if err != nil {
			return nil, err
		}
		t.edge = append(t.edge, slices.Clone(hashes))
	}
	if t.Root() != c.Root {
		return nil, fmt.Errorf("%w: they do not hash to the checkpoint's root", ErrBadTile)
	}
	return t, nil
}

// Size is the number of leaves.
func (t *Tree) Size() int64 { return t.size }

// Append adds a leaf hash, at an amortised cost of one more hash.
func (t *Tree) Append(hash Hash) {
	for level := 0; ; level++ {
		if level == len(t.edge) {
			t.edge = append(t.edge, nil)
		}
		t.edge[level] = append(t.edge[level], hash[:]...)
		if len(t.edge[level]) < fullTile {
			break
		}
		id, _ := edgeTile(t.size, level)
		t.filled = append(t.filled, Tile{id, t.edge[level]})
		hash, t.edge[level] = tileRoot(t.edge[level]), nil
	}
	t.size++
}

// Flush returns the tiles that have grown since the last call.
func (t *Tree) Flush() []Tile {
	tiles := t.filled
	for level, hashes := range t.edge {
		if shift := level * tileHeight; len(hashes) > 0 && t.size>>shift != t.flushed>>shift {
			id, _ := edgeTile(t.size, level)
			tiles = append(tiles, Tile{id, hashes})
		}
	}
	t.filled, t.flushed = nil, t.size
	return tiles
}

// Root is the RFC 6962 hash of the whole tree.
func (t *Tree) Root() Hash {
	root, err := tlog.TreeHash(t.size, TileReader(func(id TileID) ([]byte, error) { return t.edge[id.Level], nil }))
	if err != nil {
		panic("ledger: the edge does not cover the root: " + err.Error())
	}
	return root
}
