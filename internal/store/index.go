package store

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/rowindex"
	"cairn/internal/sys/retry"
)

const (
	indexTable = "row_index"
	// statementPage holds the statement: a line of JSON, and then the note that signs it.
	statementPage = 0
	statementKind = "row index"
)

// A statement binds the head of the row index to a checkpoint. Neither can then be put
// back to an older one without the other.
type statement struct {
	Origin string        `json:"origin"`
	Size   int64         `json:"size"`
	Root   ledger.Hash   `json:"root"`
	Index  rowindex.Head `json:"index"`
}

// isFor reports whether the statement was made for c.
func (s statement) isFor(c ledger.Checkpoint) bool {
	return s.Origin == c.Origin && s.Size == c.Size && s.Root == c.Root
}

// ErrNoIndex means that the row index is absent, damaged, or not the one that was signed
// with the checkpoint.
var ErrNoIndex = errors.New("the database holds no valid index of its rows; start `cairn serve`, which makes one after an upgrade, or run `cairn verify`")

var errNoKey = errors.New("the trail's key was not found, so its tables cannot be checked; give it with --key-file")

var errIndexNotOpen = errors.New("the side tables were used before their index was opened")

// An indexMemory is what one side of a store remembers of the index between transactions.
type indexMemory struct {
	pages rowindex.Cache
	// signed is the last statement page that the write side made. It need not be checked again.
	signed string
	// catalogue is the last one that the index vouched for.
	catalogue atomic.Pointer[Catalogue]
}

// openIndex fails with ErrNoIndex unless key signed the stored index together with c.
// trusted is a statement page whose signature is known to be good, or empty.
func (s session) openIndex(ctx context.Context, head Head, key ledger.Verifier, c ledger.Checkpoint, cache *rowindex.Cache, trusted string) (*indexedSession, statement, error) {
	var signed statement
	body, note, _ := strings.Cut(head.statement, "\n")
	if head.statement == "" {
		return nil, signed, ErrNoIndex
	}
	if head.statement != trusted && key.CheckStatement(statementKind, []byte(body), note) != nil {
		return nil, signed, ErrNoIndex
	}
	if err := json.Unmarshal([]byte(body), &signed); err != nil || !signed.isFor(c) {
		return nil, signed, ErrNoIndex
	}
	index, err := rowindex.Open(signed.Index, s.indexPages(ctx), cache)
	if errors.Is(err, rowindex.ErrDamaged) {
		err = ErrNoIndex
	}
	return &indexedSession{session: s, index: index, mismatches: &mismatches{}}, signed, err
}

func (s session) indexPages(ctx context.Context) rowindex.PageReader {
	return func(numbers []int64) (map[int64][]byte, error) {
		pages := map[int64][]byte{}
		var number int64
		var content []byte
		err := inBatches(numbers, func(n int64) []any { return []any{n} }, func(placeholders string, args []any) error {
			query := "select page, content from row_index where page in (" + placeholders + ")"
			return s.each(ctx, query, args, []any{&number, &content}, func() error {
				pages[number] = content
				return nil
			})
		})
		return pages, err
	}
}

// OpenIndex makes the side tables usable in this transaction. It fails with ErrNoIndex
// unless key signed the index of head together with c. A transaction that changes those
// tables, or the checkpoint, must end with SignIndex.
func (tx *Tx) OpenIndex(ctx context.Context, head Head, key ledger.Verifier, c ledger.Checkpoint) error {
	x, signed, err := tx.openIndex(ctx, head, key, c, &tx.memory.pages, tx.memory.signed)
	if err == nil {
		tx.indexed, tx.stored = x, &signed
	}
	return err
}

// StartIndex replaces the index by an empty one. If lost is set, the rows that are there may
// be genuine: they are not used, but Repair adopts them.
func (tx *Tx) StartIndex(ctx context.Context, lost bool) error {
	tx.indexed = &indexedSession{session: tx.session, index: rowindex.New(lost, tx.indexPages(ctx), &tx.memory.pages), mismatches: &mismatches{}}
	tx.stored = nil
	return tx.exec(ctx, "delete from row_index")
}

// Mismatches returns those that this transaction's reads have met.
func (tx *Tx) Mismatches() []event.Mismatch { return tx.indexed.mismatches.sorted() }

// MismatchedSenders returns the senders whose state is among those mismatches.
func (tx *Tx) MismatchedSenders() []event.SenderKey {
	return slices.Collect(maps.Keys(tx.indexed.mismatches.senders))
}

// SignIndex stores the index, with a statement that binds it to c.
func (tx *Tx) SignIndex(ctx context.Context, key *ledger.Key, c ledger.Checkpoint) error {
	saved, err := tx.indexed.index.Save(tx.compactIndex)
	if err != nil {
		return err
	}
	next := statement{c.Origin, c.Size, c.Root, saved.Head}
	if tx.stored != nil && *tx.stored == next && len(saved.Written) == 0 {
		return nil
	}
	body, err := json.Marshal(next)
	if err != nil {
		return err
	}
	note, err := key.SignStatement(statementKind, body)
	if err != nil {
		return err
	}
	tx.memory.signed = string(body) + "\n" + note
	saved.Written[statementPage] = []byte(tx.memory.signed)

	err = inBatches(saved.Removed, func(n int64) []any { return []any{n} }, func(placeholders string, args []any) error {
		return tx.exec(ctx, "delete from row_index where page in ("+placeholders+")", args...)
	})
	if err != nil {
		return err
	}
	numbers := slices.Sorted(maps.Keys(saved.Written))
	return upsert(ctx, tx.session, indexTable, "page, content", 1, numbers, func(n int64) []any { return []any{n, saved.Written[n]} })
}

// withOwnIndex is the withIndex of a Tx.
func (tx *Tx) withOwnIndex(_ context.Context, use func(*indexedSession) error) error {
	if tx.indexed == nil {
		return errIndexNotOpen
	}
	return use(tx.indexed)
}

// Trust gives the Reader the key that the row index must be signed by. Until then it
// cannot read the side tables. It must be called before the Reader is shared.
func (r *Reader) Trust(key ledger.Verifier) { r.shared.key = &key }

// SignedHead returns the newest checkpoint, or the zero Checkpoint if the trusted key did not sign
// it. A Reader that has no key takes it as it stands.
func (r *Reader) SignedHead(ctx context.Context) (ledger.Checkpoint, error) {
	head, err := r.Head(ctx)
	open := ledger.ParseCheckpoint
	if r.shared.key != nil {
		open = r.shared.key.Open
	}
	checkpoint, _ := open(head.Note)
	return checkpoint, err
}

// MismatchSeen returns a channel that receives a value after a read has left out a row that Cairn did not write.
func (r *Reader) MismatchSeen() <-chan struct{} { return r.shared.mismatchSeen }

// withStoredIndex is the withIndex of a Reader.
func (r *Reader) withStoredIndex(ctx context.Context, read func(*indexedSession) error) error {
	if r.shared.key == nil {
		return errNoKey
	}
	return r.InTransaction(ctx, func(r *Reader) error {
		x, err := r.storedIndex(ctx, *r.shared.key, &r.shared.pages)
		if err == nil {
			err = read(x)
		}
		metMismatch := err == nil && len(x.mismatches.all) > 0
		if metMismatch || errors.Is(err, ErrNoIndex) {
			retry.Wake(r.shared.mismatchSeen)
		}
		return err
	})
}

// storedIndex opens the index that was signed with the database's own checkpoint.
func (r *Reader) storedIndex(ctx context.Context, key ledger.Verifier, cache *rowindex.Cache) (*indexedSession, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return nil, err
	}
	// A note that cannot be parsed gives the zero Checkpoint, for which no statement is made.
	c, _ := ledger.ParseCheckpoint(head.Note)
	x, _, err := r.openIndex(ctx, head, key, c, cache, "")
	return x, err
}
