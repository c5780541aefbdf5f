package ledger

import (
	"fmt"
	"time"

	cosig "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
)

// A Witness is the public key of a party that cosigns a checkpoint only if it extends
// every one that it has cosigned under that origin.
type Witness struct{ verifier note.Verifier }

// ParseWitness reads a witness's verifier key.
func ParseWitness(text string) (Witness, error) {
	v, err := cosig.NewVerifierForCosignatureV1(trimKey(text))
	if err != nil {
		return Witness{}, fmt.Errorf("%w: a witness's key looks like witness.example+1a2b3c4d+BASE64; ask whoever runs it", err)
	}
	return Witness{v}, nil
}

// String is the key's name and id.
func (w Witness) String() string {
	return fmt.Sprintf("%s+%08x", w.verifier.Name(), w.verifier.KeyHash())
}

// A Cosignature is a checkpoint whose Note a witness has signed too.
type Cosignature struct {
	Checkpoint
	// At is by the witness's clock.
	At time.Time
}

// Open reads a checkpoint that the witness cosigned. It does not check the trail's signature.
func (w Witness) Open(cosigned string) (Cosignature, error) {
	c, _, err := w.open(cosigned)
	return c, err
}

// Join adds to c the witness's own signature from among the lines that it answered with.
func (w Witness) Join(c Checkpoint, lines string) (Cosignature, error) {
	joined, signature, err := w.open(c.Note + lines)
	// With an empty line among them, the lines could end a longer text than c's.
	joined.Note = c.Note + signature
	if err == nil {
		return w.Open(joined.Note)
	}
	return Cosignature{}, err
}

func (w Witness) open(cosigned string) (c Cosignature, line string, err error) {
	n, err := note.Open([]byte(cosigned), note.VerifierList(w.verifier))
	if err != nil {
		return c, "", fmt.Errorf("not cosigned by the key %s", w)
	}
	if c.At, err = cosig.CoSigV1Timestamp(n.Sigs[0]); err != nil {
		return c, "", err
	}
	c.Checkpoint, err = ParseCheckpoint(cosigned)
	return c, "— " + n.Sigs[0].Name + " " + n.Sigs[0].Base64 + "\n", err
}
