package e2e

// This file is a verifier that follows docs/reference and uses none of Cairn's code. If a
// format and its page part ways, it stops accepting what the real binary makes.

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	byteorder "encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

func hashOf(parts ...[]byte) tlog.Hash { return sha256.Sum256(bytes.Join(parts, nil)) }

func u64(n int64) []byte { return byteorder.BigEndian.AppendUint64(nil, uint64(n)) }

func lengthPrefixed(value string) []byte {
	return append(byteorder.BigEndian.AppendUint32(nil, uint32(len(value))), value...)
}

// signatureBy returns a note's text, the public key in a verifier key, and what follows that
// key's id in its signature line.
func signatureBy(verifierKey string, algorithm byte, signedNote string) (text string, public, signature []byte, err error) {
	parts := strings.SplitN(strings.TrimSpace(verifierKey), "+", 3)
	if len(parts) != 3 {
		return "", nil, nil, errors.New("not a verifier key")
	}
	name := parts[0]
	encoded, err := base64.StdEncoding.DecodeString(parts[2])
	if err != nil || len(encoded) != 1+ed25519.PublicKeySize {
		return "", nil, nil, errors.New("not an Ed25519 key")
	}
	public = encoded[1:]
	id := hashOf([]byte(name+"\n"), []byte{algorithm}, public)

	text, lines, _ := strings.Cut(signedNote, "\n\n")
	for line := range strings.Lines(lines) {
		encoded, named := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "— "+name+" ")
		decoded, err := base64.StdEncoding.Strict().DecodeString(encoded)
		if named && err == nil && bytes.HasPrefix(decoded, id[:4]) {
			return text + "\n", public, decoded[4:], nil
		}
	}
	return "", nil, nil, fmt.Errorf("%s has not signed the note", name)
}

func openNote(key, signedNote string) (text string, err error) {
	text, public, signature, err := signatureBy(key, 0x01, signedNote)
	if err == nil && !ed25519.Verify(public, []byte(text), signature) {
		err = errors.New("the signature is wrong")
	}
	return text, err
}

// cosignedMessage returns the bytes that a witness signed.
func cosignedMessage(witnessKey, signedNote string) (string, error) {
	text, public, signature, err := signatureBy(witnessKey, 0x04, signedNote)
	if err != nil {
		return "", err
	}
	message := fmt.Sprintf("cosignature/v1\ntime %d\n%s", byteorder.BigEndian.Uint64(signature), text)
	if !ed25519.Verify(public, []byte(message), signature[8:]) {
		return "", errors.New("the cosignature is wrong")
	}
	return message, nil
}

func checkStatement(key, kind string, body []byte, signedNote string) error {
	text, err := openNote(key, signedNote)
	if err == nil && text != fmt.Sprintf("cairn statement 1\nkind \"%s\"\nsha256 %x\n", kind, sha256.Sum256(body)) {
		err = fmt.Errorf("that %s was not signed", kind)
	}
	return err
}

type signedTree struct {
	origin      string
	start, size int64
	root        tlog.Hash
}

func openCheckpoint(key, signedNote string) (signedTree, error) {
	text, err := openNote(key, signedNote)
	if err != nil {
		return signedTree{}, err
	}
	lines := strings.Split(text, "\n")
	origin := strings.Split(lines[0], "/")
	start, startErr := strconv.ParseInt(origin[len(origin)-2], 10, 64)
	size, sizeErr := strconv.ParseInt(lines[1], 10, 64)
	root, rootErr := tlog.ParseHash(lines[2])
	return signedTree{lines[0], start, size, root}, errors.Join(startErr, sizeErr, rootErr)
}

type memberRange struct{ Offset, Length int }

func (r memberRange) of(member []byte) []byte { return member[r.Offset:][:r.Length] }

// A documentedProof is a single proof, or a line of a bundle's proofs.
type documentedProof struct {
	Position     int64
	Columns      map[string]string
	Salt         tlog.Hash
	DeliveryHash tlog.Hash `json:"delivery_hash"`
	Hashes       []tlog.Hash
	Checkpoint   string

	Bytes     memberRange
	Redaction *documentedProof
	Delivery  *struct {
		Rewritten          bool
		Nonce              []byte
		Kind, Via, Headers string
		Body               memberRange
	}
}

func (p *documentedProof) leaf(raw []byte) []byte {
	eventHash := hashOf(raw)
	leaf := slices.Concat([]byte("cairn leaf 1\n"), u64(p.Position), p.Salt[:], eventHash[:], p.DeliveryHash[:])
	for _, name := range slices.Sorted(maps.Keys(p.Columns)) {
		leaf = slices.Concat(leaf, lengthPrefixed(name), lengthPrefixed(p.Columns[name]))
	}
	return leaf
}

func (p *documentedProof) checkUnder(tree signedTree, raw []byte) error {
	return tlog.CheckRecord(p.Hashes, tree.size, tree.root, p.Position-tree.start, hashOf([]byte{0}, p.leaf(raw)))
}

func (p *documentedProof) checkDelivery(bodies []byte) error {
	d := p.Delivery
	whole := hashOf([]byte("cairn delivery 1\n"), lengthPrefixed(string(d.Nonce)), lengthPrefixed(d.Kind),
		lengthPrefixed(d.Via), lengthPrefixed(d.Headers), lengthPrefixed(string(d.Body.of(bodies))))
	if whole != p.DeliveryHash || hashOf([]byte("cairn salt 1\n"), d.Nonce, u64(p.Position)) != p.Salt {
		return errors.New("the delivery is not the one signed")
	}
	return nil
}

// checkSingleProof returns the proof, and the tree that it holds under.
func checkSingleProof(key string, proofJSON, raw []byte) (*documentedProof, signedTree, error) {
	var p documentedProof
	if err := json.Unmarshal(proofJSON, &p); err != nil {
		return nil, signedTree{}, err
	}
	tree, err := openCheckpoint(key, p.Checkpoint)
	if err != nil {
		return nil, tree, err
	}
	return &p, tree, p.checkUnder(tree, raw)
}

// previousKey returns the key that the ledger_break at the start of an epoch names.
func previousKey(key string, proofJSON, raw []byte) (string, error) {
	p, tree, err := checkSingleProof(key, proofJSON, raw)
	if err != nil {
		return "", err
	}
	if p.Position != tree.start || p.Columns["source"] != "cairn" || p.Columns["type"] != "ledger_break" {
		return "", errors.New("the event does not begin an epoch")
	}
	var broken struct {
		PreviousKey string `json:"previous_key"`
	}
	err = json.Unmarshal(raw, &broken)
	return broken.PreviousKey, err
}

// canonicalReport is RFC 8785 as far as the test's reports need it.
func canonicalReport(file []byte) (canonical []byte, signature string, err error) {
	var signed struct {
		Report    map[string]any
		Signature string
	}
	if err := json.Unmarshal(file, &signed); err != nil {
		return nil, "", err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(signed.Report)
	return bytes.TrimSpace(out.Bytes()), signed.Signature, err
}

type documentedManifest struct {
	Events, Parts int
	Epochs        []struct {
		Start        int64
		Key          string
		Cosignatures []struct {
			Checkpoint string
			Hashes     []tlog.Hash
		}
	}
	Files map[string]struct {
		Size   int
		SHA256 string
	}
}

// A checkedBundle holds a bundle's members, and counts what has been proven in them.
type checkedBundle struct {
	manifest documentedManifest
	members  map[string][]byte
	trees    []signedTree

	cosigned                       []string
	events, redactions, deliveries int
}

func checkBundle(bundle fs.FS, key, witnessKey string) (*checkedBundle, error) {
	b := &checkedBundle{members: map[string][]byte{}}
	if err := b.readMembers(bundle, key); err != nil {
		return nil, err
	}
	if err := b.openEpochs(witnessKey); err != nil {
		return nil, err
	}
	for part := 1; part <= b.manifest.Parts; part++ {
		for line := range bytes.Lines(b.members[fmt.Sprintf("proofs/%06d.jsonl", part)]) {
			if err := b.checkLine(part, line); err != nil {
				return nil, err
			}
		}
	}
	if b.events != b.manifest.Events {
		return nil, errors.New("the manifest counts other events")
	}
	return b, nil
}

func (b *checkedBundle) readMembers(bundle fs.FS, key string) error {
	manifest, manifestErr := fs.ReadFile(bundle, "manifest.json")
	signature, signatureErr := fs.ReadFile(bundle, "manifest.sig")
	if err := errors.Join(manifestErr, signatureErr, checkStatement(key, "bundle", manifest, string(signature))); err != nil {
		return err
	}
	if err := json.Unmarshal(manifest, &b.manifest); err != nil {
		return err
	}
	for name, listed := range b.manifest.Files {
		content, err := fs.ReadFile(bundle, name)
		if err != nil || len(content) != listed.Size || fmt.Sprintf("%x", sha256.Sum256(content)) != listed.SHA256 {
			return fmt.Errorf("%s is not as signed", name)
		}
		b.members[name] = content
	}
	return nil
}

func (b *checkedBundle) openEpochs(witnessKey string) error {
	for _, epoch := range b.manifest.Epochs {
		tree, err := openCheckpoint(epoch.Key, string(b.members[fmt.Sprintf("checkpoints/%d.txt", epoch.Start)]))
		if err != nil {
			return err
		}
		b.trees = append(b.trees, tree)
		for _, cosignature := range epoch.Cosignatures {
			message, err := cosignedMessage(witnessKey, cosignature.Checkpoint)
			if err != nil {
				return err
			}
			seen, err := openCheckpoint(epoch.Key, cosignature.Checkpoint)
			if err != nil || seen.origin != tree.origin {
				return errors.New("the witness saw another epoch")
			}
			if err := tlog.CheckTree(cosignature.Hashes, tree.size, tree.root, seen.size, seen.root); err != nil {
				return err
			}
			b.cosigned = append(b.cosigned, message)
		}
	}
	return nil
}

func (b *checkedBundle) checkLine(part int, line []byte) error {
	p := new(documentedProof)
	if err := json.Unmarshal(line, p); err != nil {
		return err
	}
	b.events++
	events := b.members[fmt.Sprintf("events/%06d.txt", part)]
	if p.Redaction != nil {
		var erased struct{ Position int64 }
		err := json.Unmarshal(p.Redaction.Bytes.of(events), &erased)
		if err != nil || erased.Position != p.Position || p.Redaction.Columns["source"] != "cairn" || p.Redaction.Columns["type"] != "redaction" {
			return errors.New("the redaction is of another event")
		}
		b.redactions++
		p = p.Redaction
	}
	epoch := slices.IndexFunc(b.trees, func(t signedTree) bool { return t.start <= p.Position && p.Position < t.start+t.size })
	if epoch < 0 {
		return errors.New("no checkpoint covers the event")
	}
	if err := p.checkUnder(b.trees[epoch], p.Bytes.of(events)); err != nil {
		return err
	}
	if p.Delivery == nil || p.Delivery.Rewritten {
		return nil
	}
	b.deliveries++
	return p.checkDelivery(b.members[fmt.Sprintf("deliveries/%06d.txt", part)])
}
