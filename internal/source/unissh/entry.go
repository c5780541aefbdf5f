package unissh

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strconv"

	"cairn/internal/source"
	"cairn/internal/sys/jsonspan"
)

const (
	fSeq = iota
	fServerSeq
	fSource
	fRecordedAt
	fAuthor
	fVault
	fSpace
	fHash
	fSignature
	fBlob
	fEntry
)

var entryPicker = jsonspan.NewPicker([]string{
	fSeq:        "seq",
	fServerSeq:  "server_seq",
	fSource:     "source",
	fRecordedAt: "recorded_at",
	fAuthor:     "author_pubkey",
	fVault:      "vault_id",
	fSpace:      "space_id",
	fHash:       "prev_hash",
	fSignature:  "signature",
	fBlob:       "entry_blob",
	fEntry:      "entry",
}...)

// maxSeq leaves room for arithmetic on neighbours.
const maxSeq = 1 << 62

type hash = [sha256.Size]byte

// An entry is one of the log's, decoded. An optional field that is null is nil.
type entry struct {
	seq, serverSeq, recordedAt     int64
	source                         string
	blob, signature, author, vault []byte
	// hash is the entry's own, which UniSSH calls prev_hash.
	hash hash
	// malformed says that a field under the hash did not decode.
	malformed bool
}

// A claim is what the Checker needs to know of an entry.
type claim struct {
	node
	record []byte
	// misleading says that entry is not what entry_blob holds.
	misleading bool
}

func readEntry(instance string, v []jsonspan.Value) (source.Event, error) {
	for _, number := range []int{fSeq, fServerSeq, fRecordedAt} {
		if bytes.ContainsAny(v[number], ".eE") {
			v[number] = respell(v[number])
		}
	}
	en := decode(v)
	if en.seq < 1 || en.seq > maxSeq {
		return source.Event{}, errors.New("not a UniSSH entry: it has no seq that is a whole number from 1 up")
	}
	e := source.Event{Order: en.seq, Identity: strconv.FormatInt(en.seq, 10)}
	account := describe(&e.Event, en)
	e.Sender, e.ID = instance, e.Identity

	c := &claim{record: en.record(), node: node{
		seq: en.seq, hash: en.hash, recordedAt: en.recordedAt, malformed: en.malformed, event: e.Type, account: account,
	}}
	recordSum, spaceSum := sha256.Sum256(c.record), sha256.Sum256(content(v[fSpace:fSpace+1]))
	copy(c.recordSum[:], recordSum[:])
	copy(c.spaceSum[:], spaceSum[:])

	// An entry that only repeats its blob is no part of the content, since the
	// webhook and a reformatted export spell it differently.
	e.Content = content(v[:fEntry])
	c.misleading = !agrees(v[fEntry], v[fBlob], en.blob)
	if c.misleading {
		e.Content = append(e.Content, respell(v[fEntry])...)
	}
	e.Claim = c
	return e, nil
}

// content joins values so that JSON's freedom of spelling drops out. Stored
// events are deduplicated by it, so it can never change.
func content(values []jsonspan.Value) (joined []byte) {
	for _, v := range values {
		joined = appendSized(append(joined, cmp.Or(v.Kind(), 'n')), []byte(v.Exact()))
	}
	return joined
}

func decode(v []jsonspan.Value) (en entry) {
	null := func(v jsonspan.Value) bool { return v == nil || v.Kind() == 'n' }
	number := func(v jsonspan.Value) int64 {
		n, err := strconv.ParseInt(string(v), 10, 64)
		en.malformed = en.malformed || err != nil
		return n
	}
	binary := func(v jsonspan.Value) []byte {
		if null(v) {
			return nil
		}
		decoded, err := base64.StdEncoding.DecodeString(v.Text())
		en.malformed = en.malformed || err != nil || v.Kind() != '"'
		return decoded
	}
	en.seq, en.recordedAt, en.serverSeq, en.source = number(v[fSeq]), number(v[fRecordedAt]), -1, v[fSource].Text()
	if !null(v[fServerSeq]) {
		en.serverSeq = number(v[fServerSeq])
	}
	en.blob, en.signature, en.author, en.vault = binary(v[fBlob]), binary(v[fSignature]), binary(v[fAuthor]), binary(v[fVault])
	if sum := binary(v[fHash]); len(sum) == len(en.hash) {
		en.hash = hash(sum)
	} else {
		en.malformed = true
	}
	return en
}

// record returns the bytes that the chain hashes.
func (en entry) record() []byte {
	b := append(make([]byte, 0, 128+len(en.blob)), "unissh-audit-chain-v2"...)
	b = binary.BigEndian.AppendUint64(b, uint64(en.seq))
	b = appendSized(appendSized(b, []byte(en.source)), en.blob)
	for _, optional := range [][]byte{en.signature, en.author, en.vault} {
		if optional == nil {
			b = append(b, 0)
		} else {
			b = appendSized(append(b, 1), optional)
		}
	}
	b = binary.BigEndian.AppendUint64(b, uint64(en.recordedAt))
	return binary.BigEndian.AppendUint64(b, uint64(en.serverSeq))
}

func appendSized(b, value []byte) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(value))), value...)
}

// chained returns the hash of the entry that has this record and follows before.
func chained(before hash, record []byte) hash {
	h := sha256.New()
	h.Write(before[:])
	h.Write(record)
	return hash(h.Sum(nil))
}

// agrees reports whether shown is the blob, in base64 or parsed and written out again.
func agrees(shown, encoded jsonspan.Value, blob []byte) bool {
	return shown == nil || bytes.Equal(shown, blob) || shown.Kind() == '"' && shown.Text() == encoded.Text() ||
		bytes.Equal(respell(shown), respell(blob))
}

// respell writes JSON in one way. Numbers become floats, since UniSSH's own
// rewriting may round them.
func respell(doc []byte) []byte {
	var value any
	if json.Unmarshal(doc, &value) != nil {
		return doc
	}
	doc, _ = json.Marshal(value)
	return doc
}
