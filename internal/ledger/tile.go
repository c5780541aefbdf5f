package ledger

import (
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	tileHeight = 8
	// tileWidth is the number of hashes in a full tile.
	tileWidth = 1 << tileHeight
	fullTile  = tileWidth * tlog.HashSize
)

// ErrBadTile means that the stored hashes are absent or are not the ones that a
// checkpoint signed, as opposed to a failure to read them.
var ErrBadTile = errors.New("the ledger's stored hashes are damaged")

// A TileID names a tile within an epoch. Level 0 holds leaf hashes, and each
// hash above is the root of one full tile of the level below.
type TileID struct {
	Level  int
	Number int64
}

// A Tile holds up to 256 hashes. It only ever grows.
type Tile struct {
	TileID
	Hashes []byte
}

// A TileReader returns the hashes of one epoch's tile, or nil if it is absent.
// It may return more hashes than the tree in question holds.
type TileReader func(TileID) ([]byte, error)

// first returns a tile's first width hashes.
func (read TileReader) first(id TileID, width int) ([]byte, error) {
	if width == 0 {
		return nil, nil
	}
	hashes, err := read(id)
	if err != nil {
		return nil, err
	}
	if len(hashes) < width*tlog.HashSize {
		return nil, fmt.Errorf("%w: tile %d of level %d is short or absent", ErrBadTile, id.Number, id.Level)
	}
	return hashes[:width*tlog.HashSize], nil
}

// ReadHashes implements tlog.HashReader. It authenticates nothing.
func (read TileReader) ReadHashes(indexes []int64) ([]Hash, error) {
	read = read.remembering()
	hashes := make([]Hash, len(indexes))
	for i, index := range indexes {
		t := tlog.TileForIndex(tileHeight, index)
		data, err := read.first(TileID{t.L, t.N}, t.W)
		if err != nil {
			return nil, err
		}
		if hashes[i], err = tlog.HashFromTile(t, data, index); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}

func (read TileReader) remembering() TileReader {
	seen := map[TileID][]byte{}
	return func(id TileID) (hashes []byte, err error) {
		hashes = seen[id]
		if hashes == nil {
			hashes, err = read(id)
			seen[id] = hashes
		}
		return hashes, err
	}
}

// tileRoot hashes a run of hashes whose length is a power of two.
func tileRoot(hashes []byte) Hash {
	if len(hashes) == tlog.HashSize {
		return Hash(hashes)
	}
	half := len(hashes) / 2
	return tlog.NodeHash(tileRoot(hashes[:half]), tileRoot(hashes[half:]))
}

// edgeTile returns the id and width of a tree's unfinished tile at level.
func edgeTile(size int64, level int) (TileID, int) {
	hashes := size >> (level * tileHeight)
	return TileID{level, hashes / tileWidth}, int(hashes % tileWidth)
}

// TilesAt returns how many tiles a tree of that size has at a level, and the length of all
// their hashes.
func TilesAt(size, level int64) (tiles, bytes int64) {
	if level < 0 {
		return 0, 0
	}
	hashes := size
	for ; level > 0 && hashes > 0; level-- {
		hashes /= tileWidth
	}
	return (hashes + tileWidth - 1) / tileWidth, hashes * tlog.HashSize
}
