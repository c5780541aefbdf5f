// Package ledger is the Merkle tree over all events: leaves, tiles, signed
// checkpoints and proofs. It does no I/O. docs/reference/ledger.md specifies the formats,
// which are kept for good.
package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"

	"cairn/internal/event"
)

// A Hash is a SHA-256 value. It is base64 in JSON.
type Hash = tlog.Hash

// Each hashed structure starts with its own label, so that none can pass for
// another.
const (
	leafLabel     = "cairn leaf 1\n"
	saltLabel     = "cairn salt 1\n"
	deliveryLabel = "cairn delivery 1\n"
)

// NonceSize is the length of a delivery's random nonce.
const NonceSize = 16

// A Seal is what the leaves of a delivery's events take from that delivery.
type Seal struct {
	// Nonce is what the salts come from. After a redaction it lists them; see WithoutNonce.
	Nonce []byte
	Hash  Hash
}

// SealDelivery hashes a delivery. headers is in its stored, URL-encoded form.
func SealDelivery(nonce []byte, kind string, via event.Via, headers string, body []byte) Seal {
	head := appendField([]byte(deliveryLabel), nonce)
	for _, field := range []string{kind, string(via), headers} {
		head = appendField(head, field)
	}
	h := sha256.New()
	h.Write(binary.BigEndian.AppendUint32(head, uint32(len(body))))
	h.Write(body)
	return Seal{Nonce: nonce, Hash: Hash(h.Sum(nil))}
}

// Salt is the secret part of the leaf at position. A proof shows the hashes of
// neighbouring leaves; without their salts it cannot confirm a guess at them.
func (s Seal) Salt(position int64) Hash {
	if len(s.Nonce) > NonceSize {
		return s.listedSalt(position)
	}
	var room [64]byte
	b := append(append(room[:0], saltLabel...), s.Nonce...)
	return sha256.Sum256(binary.BigEndian.AppendUint64(b, uint64(position)))
}

// A Hasher computes leaf hashes, reusing its memory. The zero value is ready.
type Hasher struct {
	leaf, value []byte
}

// Leaf returns the leaf hash of e, whose bytes have the SHA-256 eventHash.
func (h *Hasher) Leaf(e *event.Event, eventHash Hash, seal Seal) Hash {
	h.leaf = appendLeafHead(h.leaf[:0], e.Position, seal.Salt(e.Position), eventHash, seal.Hash)
	for _, c := range leafColumns {
		h.value = c.value(h.value[:0], e)
		h.leaf = appendColumn(h.leaf, c.name, h.value)
	}
	return sha256.Sum256(h.leaf)
}

// appendLeafHead starts with the zero byte that RFC 6962 puts before a leaf.
func appendLeafHead(b []byte, position int64, salt, eventHash, deliveryHash Hash) []byte {
	b = append(append(b, 0), leafLabel...)
	b = binary.BigEndian.AppendUint64(b, uint64(position))
	return append(append(append(b, salt[:]...), eventHash[:]...), deliveryHash[:]...)
}

// appendColumn leaves an empty column out, so that adding a column to the table
// changes no older leaf.
func appendColumn[V string | []byte](b []byte, name string, value V) []byte {
	if len(value) == 0 {
		return b
	}
	return appendField(appendField(b, name), value)
}

func appendField[V string | []byte](b []byte, value V) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(value))), value...)
}

// leafColumns is every column of audit_event but position, sorted by name.
var leafColumns = []struct {
	name  string
	value func([]byte, *event.Event) []byte
}{
	{"actor", func(b []byte, e *event.Event) []byte { return append(b, e.Actor...) }},
	{"auid", func(b []byte, e *event.Event) []byte { return append(b, e.AUID...) }},
	{"dedupe_key", func(b []byte, e *event.Event) []byte { return appendDigest(b, e.DedupeKey) }},
	{"dedupe_sum", func(b []byte, e *event.Event) []byte { return appendDigest(b, e.DedupeSum) }},
	{"delivery", func(b []byte, e *event.Event) []byte { return strconv.AppendInt(b, e.Delivery, 10) }},
	{"exe", func(b []byte, e *event.Event) []byte { return append(b, e.Exe...) }},
	{"id", func(b []byte, e *event.Event) []byte { return append(b, e.ID...) }},
	{"ip", func(b []byte, e *event.Event) []byte { return append(b, e.IP...) }},
	{"month", func(b []byte, e *event.Event) []byte { return strconv.AppendInt(b, int64(e.Month), 10) }},
	{"occurred_at", func(b []byte, e *event.Event) []byte { return e.OccurredAt.Append(b) }},
	{"outcome", func(b []byte, e *event.Event) []byte { return append(b, e.Outcome...) }},
	{"received_at", func(b []byte, e *event.Event) []byte { return e.ReceivedAt.Append(b) }},
	{"sender", func(b []byte, e *event.Event) []byte { return append(b, e.Sender...) }},
	{"session", func(b []byte, e *event.Event) []byte { return append(b, e.Session...) }},
	{"source", func(b []byte, e *event.Event) []byte { return append(b, e.Source...) }},
	{"span_length", func(b []byte, e *event.Event) []byte { return strconv.AppendInt(b, int64(e.Span.Length), 10) }},
	{"span_start", func(b []byte, e *event.Event) []byte { return strconv.AppendInt(b, int64(e.Span.Start), 10) }},
	{"target", func(b []byte, e *event.Event) []byte { return append(b, e.Target...) }},
	{"text", func(b []byte, e *event.Event) []byte { return append(b, e.Text...) }},
	{"type", func(b []byte, e *event.Event) []byte { return append(b, e.Type...) }},
	{"uid", func(b []byte, e *event.Event) []byte { return append(b, e.UID...) }},
}

func appendDigest(b []byte, d event.Digest) []byte {
	if d.IsZero() {
		return b
	}
	return hex.AppendEncode(b, d[:])
}
