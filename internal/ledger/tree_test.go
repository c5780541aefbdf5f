package ledger

import (
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strconv"
	"testing"

	"golang.org/x/mod/sumdb/tlog"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type tiles map[TileID][]byte

func (s tiles) read(id TileID) ([]byte, error) { return s[id], nil }

func (s tiles) flush(tree *Tree) {
	for _, tile := range tree.Flush() {
		s[tile.TileID] = slices.Clone(tile.Hashes)
	}
}

func leafAt(n int64) Hash { return tlog.RecordHash(strconv.AppendInt(nil, n, 10)) }

func grow(size int64) (Checkpoint, tiles) {
	tree, stored := &Tree{}, tiles{}
	for n := range size {
		tree.Append(leafAt(n))
	}
	stored.flush(tree)
	return Checkpoint{Size: size, Root: tree.Root()}, stored
}

// The vectors are those of transparency-dev/merkle.
func TestRFC6962Roots(t *testing.T) {
	var tree Tree
	if got := tree.Root().String(); got != "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=" {
		t.Errorf("the empty root is %s", got)
	}
	for _, v := range [][2]string{
		{"", "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d"},
		{"00", "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125"},
		{"10", "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77"},
		{"2021", "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7"},
		{"3031", "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4"},
		{"40414243", "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef"},
		{"5051525354555657", "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c"},
		{"606162636465666768696a6b6c6d6e6f", "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328"},
	} {
		leaf, err := hex.DecodeString(v[0])
		must(t, err)
		tree.Append(tlog.RecordHash(leaf))
		if root := tree.Root(); hex.EncodeToString(root[:]) != v[1] {
			t.Errorf("size %d: root %x", tree.Size(), root[:])
		}
	}
}

func TestTreeAgreesWithTlog(t *testing.T) {
	var all []Hash
	oracle := tlog.HashReaderFunc(func(indexes []int64) (hashes []Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, all[i])
		}
		return hashes, nil
	})
	tree, stored := &Tree{}, tiles{}
	for size := int64(1); size <= 65537; size++ {
		more, err := tlog.StoredHashesForRecordHash(size-1, leafAt(size-1), oracle)
		must(t, err)
		all = append(all, more...)
		tree.Append(leafAt(size - 1))
		if size > 520 && size < 65535 {
			continue
		}
		root, err := tlog.TreeHash(size, oracle)
		must(t, err)
		stored.flush(tree)
		if tree.Root() != root || len(tree.Flush()) != 0 {
			t.Fatalf("size %d: a wrong root, or tiles flushed twice", size)
		}
		c := Checkpoint{Size: size, Root: root}
		reopened, err := OpenTree(c, stored.read)
		must(t, err)
		if size%3 != 0 {
			tree = reopened
		}
		for _, old := range []int64{1, (size + 1) / 2, size} {
			want, err := tlog.ProveTree(size, old, oracle)
			must(t, err)
			if got, err := ProveConsistency(c, stored.read, old); err != nil || !slices.Equal(got, want) {
				t.Fatalf("size %d from %d: proof %v, %v", size, old, got, err)
			}
		}
	}
	for id, hashes := range stored {
		want, err := tlog.ReadTileData(tlog.Tile{H: tileHeight, L: id.Level, N: id.Number, W: len(hashes) / tlog.HashSize}, oracle)
		if err != nil || !slices.Equal(hashes, want) {
			t.Errorf("tile %v differs: %v", id, err)
		}
	}
}

func TestLeavesWithEachTileDamaged(t *testing.T) {
	for _, size := range []int64{1, 255, 256, 257, 700, 65536 + 300} {
		c, good := grow(size)
		for id, hashes := range good {
			if id.Level == 0 && id.Number > 2 && id.Number < 255 {
				continue // no different from their neighbours
			}
			flipped := slices.Clone(hashes)
			flipped[len(flipped)-1] ^= 1
			for _, damaged := range [][]byte{nil, hashes[:len(hashes)-1], flipped} {
				stored := maps.Clone(good)
				stored[id] = damaged
				edge, _ := edgeTile(size, id.Level)
				if _, err := OpenTree(c, stored.read); errors.Is(err, ErrBadTile) != (id == edge) {
					t.Fatalf("size %d, tile %v: OpenTree: %v", size, id, err)
				}
				leaves, err := OpenLeaves(c, stored.read)
				must(t, err)
				for n := int64(0); n < size; n += 1 + size/1000 {
					want := id != edge && n>>(tileHeight*(id.Level+1)) != id.Number
					if hash, signed, err := leaves.At(n); err != nil || signed != want || signed && hash != leafAt(n) {
						t.Fatalf("size %d, tile %v, leaf %d: signed %t, %v", size, id, n, signed, err)
					}
				}
			}
		}
	}
}

func TestLeavesVouchOnlyForWhatTheRootCovers(t *testing.T) {
	c, _ := grow(5)
	_, stored := grow(9)
	leaves, err := OpenLeaves(c, stored.read)
	must(t, err)
	stored[TileID{}][0] ^= 1
	if hash, signed, _ := leaves.At(0); !signed || hash != leafAt(0) {
		t.Error("an edit after opening was believed")
	}
	for _, n := range []int64{-1, 5, 300} {
		if _, signed, _ := leaves.At(n); signed {
			t.Errorf("leaf %d is signed", n)
		}
	}
}

func TestAFailedReadIsNotDamage(t *testing.T) {
	c, _ := grow(5)
	old, _ := grow(3)
	down := errors.New("down")
	read := func(TileID) ([]byte, error) { return nil, down }
	if _, err := OpenLeaves(c, read); !errors.Is(err, down) {
		t.Errorf("OpenLeaves: %v", err)
	}
	if _, err := c.Extends(old, read); !errors.Is(err, down) {
		t.Errorf("Extends: %v", err)
	}
}
