package ledger

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"cairn/internal/event"
)

// An Inclusion proves that one event is under a checkpoint. It holds every
// input of the leaf, and of other events only salted hashes.
type Inclusion struct {
	Version      int               `json:"version"`
	Position     int64             `json:"position"`
	Salt         Hash              `json:"salt"`
	EventHash    Hash              `json:"event_hash"`
	DeliveryHash Hash              `json:"delivery_hash"`
	Columns      map[string]string `json:"columns"`
	// Index is the leaf's place in its epoch's tree, and Hashes is its RFC 6962
	// audit path.
	Index      int64  `json:"index"`
	Hashes     []Hash `json:"hashes"`
	Checkpoint string `json:"checkpoint"`
}

// ErrNotIncluded means that an event, as it stands, is not the one in the ledger.
var ErrNotIncluded = errors.New("the event does not match the ledger")

// ProveInclusion returns the proof for e and its bytes, having checked it. It
// reads about one tile for each factor of 256 in c's size.
func ProveInclusion(c Checkpoint, read TileReader, e *event.Event, bytes []byte, seal Seal) (*Inclusion, error) {
	return NewProver(c, read).Prove(e, bytes, seal)
}

// Prove is ProveInclusion under the Prover's checkpoint.
func (pr *Prover) Prove(e *event.Event, bytes []byte, seal Seal) (*Inclusion, error) {
	c := pr.checkpoint
	if e.Position < c.Start || e.Position >= c.End() {
		return nil, fmt.Errorf("%w: no checkpoint covers it", ErrNotIncluded)
	}
	p := &Inclusion{
		Version: 1, Position: e.Position, Salt: seal.Salt(e.Position), EventHash: sha256.Sum256(bytes),
		DeliveryHash: seal.Hash, Columns: map[string]string{}, Index: e.Position - c.Start, Checkpoint: c.Note,
	}
	for _, column := range leafColumns {
		if value := column.value(nil, e); len(value) > 0 {
			p.Columns[column.name] = string(value)
		}
	}
	var err error
	if p.Hashes, err = tlog.ProveRecord(c.Size, p.Index, pr); err != nil {
		return nil, err
	}
	return p, p.Check(c, bytes)
}

// CheckInclusion checks that p proves an event with these bytes under a
// checkpoint that key signed.
func CheckInclusion(p *Inclusion, bytes []byte, key Verifier) error {
	c, err := key.Open(p.Checkpoint)
	if err != nil {
		return err
	}
	return p.Check(c, bytes)
}

// Check is CheckInclusion under c, whose signature the caller has checked.
func (p *Inclusion) Check(c Checkpoint, bytes []byte) error {
	leaf := appendLeafHead(nil, p.Position, p.Salt, p.EventHash, p.DeliveryHash)
	for _, name := range slices.Sorted(maps.Keys(p.Columns)) {
		leaf = appendColumn(leaf, name, p.Columns[name])
	}
	if p.Version != 1 || p.Index != p.Position-c.Start || p.EventHash != sha256.Sum256(bytes) ||
		tlog.CheckRecord(p.Hashes, c.Size, c.Root, p.Index, sha256.Sum256(leaf)) != nil {
		return ErrNotIncluded
	}
	return nil
}

// ProveConsistency returns the RFC 6962 proof that c extends its own tree as it
// was at oldSize. The proof from the empty tree is empty.
func ProveConsistency(c Checkpoint, read TileReader, oldSize int64) ([]Hash, error) {
	if oldSize == 0 {
		return []Hash{}, nil
	}
	return tlog.ProveTree(c.Size, oldSize, read)
}

// CheckConsistency reports whether proof shows that c extends old.
func CheckConsistency(proof []Hash, c, old Checkpoint) bool {
	if c.Origin != old.Origin {
		return false
	}
	return old.Size == 0 || tlog.CheckTree(proof, c.Size, c.Root, old.Size, old.Root) == nil
}

// Extends reports whether c's history contains old's. Damaged tiles cannot make
// it say yes wrongly, because the proof is checked against both roots.
func (c Checkpoint) Extends(old Checkpoint, read TileReader) (bool, error) {
	if c.Origin != old.Origin || c.Size <= old.Size {
		return c.Origin == old.Origin && c.Size == old.Size && c.Root == old.Root, nil
	}
	proof, err := ProveConsistency(c, read, old.Size)
	if errors.Is(err, ErrBadTile) {
		return false, nil
	}
	return err == nil && CheckConsistency(proof, c, old), err
}

// Honours reports whether a head accounts for the pin: it extends the pin, or it
// belongs to an epoch that began above it and so follows a recorded break.
func (c Checkpoint) Honours(pin Checkpoint, read TileReader) (bool, error) {
	if c.Start >= pin.End() {
		return true, nil
	}
	return c.Extends(pin, read)
}
