package ledger

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/transparency-dev/formats/log"
	"golang.org/x/mod/sumdb/note"
)

// MaxPosition bounds starts and sizes, so that their sums cannot overflow.
const MaxPosition = 1 << 61

// A Checkpoint is the signed size and root of one epoch's tree.
type Checkpoint struct {
	// Origin names the epoch, as "<trail>/<start>/<random>".
	Origin string
	// Start is the position of the epoch's first leaf.
	Start int64
	Size  int64
	Root  Hash
	// Note is the whole signed note. It is empty in the zero Checkpoint.
	Note string
}

// End is the first position that c does not cover.
func (c Checkpoint) End() int64 { return c.Start + c.Size }

// Trail is the part of the origin that all of a trail's epochs share. It is the
// name of the trail's key.
func (c Checkpoint) Trail() string {
	trail, _ := cutLast(c.Origin)
	trail, _ = cutLast(trail)
	return trail
}

func cutLast(s string) (before, last string) {
	i := strings.LastIndexByte(s, '/')
	return s[:max(i, 0)], s[i+1:]
}

// ParseCheckpoint reads a checkpoint without checking its signature.
func ParseCheckpoint(signed string) (Checkpoint, error) {
	var body log.Checkpoint
	if _, err := body.Unmarshal([]byte(signed)); err != nil {
		return Checkpoint{}, err
	}
	rest, _ := cutLast(body.Origin)
	_, digits := cutLast(rest)
	start, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || start > MaxPosition || body.Size > MaxPosition || len(body.Hash) != len(Hash{}) {
		return Checkpoint{}, errors.New("not a Cairn checkpoint")
	}
	return Checkpoint{body.Origin, int64(start), int64(body.Size), Hash(body.Hash), signed}, nil
}

// A Verifier is a trail's public key.
type Verifier struct {
	text     string
	verifier note.Verifier
}

// ParseVerifier reads a C2SP verifier key.
func ParseVerifier(text string) (Verifier, error) {
	text = trimKey(text)
	v, err := note.NewVerifier(text)
	if err != nil {
		return Verifier{}, fmt.Errorf("%w: a verifier key looks like cairn/NAME+1a2b3c4d+BASE64, as GET /api/key returns it", err)
	}
	return Verifier{text, v}, nil
}

// trimKey takes off what an editor saves around a key, and "$(cat FILE)" passes on.
func trimKey(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")) }

func (v Verifier) String() string { return v.text }

// Trail is the key's name.
func (v Verifier) Trail() string { return v.verifier.Name() }

// Open reads a checkpoint that this key signed.
func (v Verifier) Open(signed string) (Checkpoint, error) {
	if _, err := v.signedText(signed); err != nil {
		return Checkpoint{}, err
	}
	return ParseCheckpoint(signed)
}

func (v Verifier) signedText(signed string) (string, error) {
	n, err := note.Open([]byte(signed), note.VerifierList(v.verifier))
	if err != nil {
		return "", fmt.Errorf("not signed by the key %s+%08x", v.Trail(), v.verifier.KeyHash())
	}
	return n.Text, nil
}

// A Key signs a trail's checkpoints.
type Key struct {
	Verifier Verifier
	signer   note.Signer
	seed     []byte
}

// GenerateKey returns the text of a new private key. An empty trail name gets a
// random one; a key that replaces another keeps its name.
func GenerateKey(trail string) (string, error) {
	if trail == "" {
		trail = "cairn/" + randomHex()
	}
	private, _, err := note.GenerateKey(rand.Reader, trail)
	return private, err
}

// ParseKey reads what GenerateKey returned.
func ParseKey(private string) (*Key, error) {
	private = strings.TrimSpace(private)
	signer, err := note.NewSigner(private)
	if err != nil {
		return nil, errors.New("not a signing key: it must be one line that starts with PRIVATE+KEY+")
	}
	// The note package gives no way from a signer to its verifier. Having passed
	// NewSigner, the text is PRIVATE+KEY+name+id+base64(algorithm, seed).
	seed, err := base64.StdEncoding.DecodeString(strings.SplitN(private, "+", 5)[4])
	if err != nil {
		return nil, err
	}
	public := ed25519.NewKeyFromSeed(seed[1:])[ed25519.SeedSize:]
	text, err := note.NewEd25519VerifierKey(signer.Name(), ed25519.PublicKey(public))
	if err != nil {
		return nil, err
	}
	verifier, err := ParseVerifier(text)
	return &Key{verifier, signer, seed[1:]}, err
}

// Derive returns a secret of 32 bytes for the purpose that label names. One such
// secret tells nothing of another, or of the signing key.
func (k *Key) Derive(label string) []byte {
	secret, err := hkdf.Key(sha256.New, k.seed, nil, label, sha256.Size)
	if err != nil {
		panic(err) // It fails only for a length that SHA-256 cannot supply.
	}
	return secret
}

// NewOrigin names an epoch that starts at start. Its random part ensures that
// two histories never share an origin, even when all record of one is lost.
func (k *Key) NewOrigin(start int64) string {
	return fmt.Sprintf("%s/%d/%s", k.Verifier.Trail(), start, randomHex())
}

// Sign returns the checkpoint of tree under origin.
func (k *Key) Sign(origin string, tree *Tree) (Checkpoint, error) {
	root := tree.Root()
	body := log.Checkpoint{Origin: origin, Size: uint64(tree.Size()), Hash: root[:]}
	signed, err := note.Sign(&note.Note{Text: string(body.Marshal())}, k.signer)
	if err != nil {
		return Checkpoint{}, err
	}
	return ParseCheckpoint(string(signed))
}

func randomHex() string {
	var b [8]byte
	rand.Read(b[:])
	return hex.EncodeToString(b[:])
}
