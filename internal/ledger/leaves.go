package ledger

import (
	"errors"

	"golang.org/x/mod/sumdb/tlog"
)

// Leaves reads an epoch's stored leaf hashes and says whether the checkpoint
// vouches for them. Reading in order costs one hash a leaf and one tile a level
// of memory.
type Leaves struct {
	size int64
	read TileReader
	// tree holds the unfinished tiles that hashed to the root, or is nil if they
	// did not. They are never read again, since they could have changed by then.
	tree *Tree
	held map[int]checkedTile // by level
}

type checkedTile struct {
	number int64
	hashes []byte
	signed bool
}

// OpenLeaves prepares to read the leaves under c.
func OpenLeaves(c Checkpoint, read TileReader) (*Leaves, error) {
	tree, err := OpenTree(c, read)
	if err != nil && !errors.Is(err, ErrBadTile) {
		return nil, err
	}
	return &Leaves{size: c.Size, read: read, tree: tree, held: map[int]checkedTile{}}, nil
}

// At returns the stored hash of the leaf at index, or zero if there is none.
// signed reports whether an unbroken path leads from it to the checkpoint's root.
func (l *Leaves) At(index int64) (hash Hash, signed bool, err error) {
	if index < 0 || index >= l.size {
		return hash, false, nil
	}
	return l.hashAt(0, index)
}

func (l *Leaves) hashAt(level int, index int64) (hash Hash, signed bool, err error) {
	tile, ok := l.held[level]
	if !ok || tile.number != index/tileWidth {
		if tile, err = l.check(TileID{level, index / tileWidth}); err != nil {
			return hash, false, err
		}
		l.held[level] = tile
	}
	if offset := int(index%tileWidth) * tlog.HashSize; offset+tlog.HashSize <= len(tile.hashes) {
		return Hash(tile.hashes[offset:]), tile.signed, nil
	}
	return hash, false, nil
}

func (l *Leaves) check(id TileID) (checkedTile, error) {
	edge, _ := edgeTile(l.size, id.Level)
	if id == edge && l.tree != nil {
		return checkedTile{id.Number, l.tree.edge[id.Level], true}, nil
	}
	hashes, err := l.read(id)
	if err != nil || id == edge {
		return checkedTile{id.Number, hashes, false}, err
	}
	parent, signed, err := l.hashAt(id.Level+1, id.Number)
	return checkedTile{id.Number, hashes, signed && len(hashes) == fullTile && tileRoot(hashes) == parent}, err
}
