package ledger

import (
	"crypto/sha256"
	"fmt"

	"golang.org/x/mod/sumdb/note"
)

// statementText is what is signed for a statement. It can never pass for a
// checkpoint, whose second line is a number, nor for a statement of another kind.
func statementText(kind string, body []byte) string {
	return fmt.Sprintf("cairn statement 1\nkind %q\nsha256 %x\n", kind, sha256.Sum256(body))
}

// SignStatement returns a signed note that vouches for body as a document of
// that kind, such as "bundle". The note holds only the body's hash.
func (k *Key) SignStatement(kind string, body []byte) (signedNote string, err error) {
	signed, err := note.Sign(&note.Note{Text: statementText(kind, body)}, k.signer)
	return string(signed), err
}

// CheckStatement returns nil if this key signed body as a document of that kind.
func (v Verifier) CheckStatement(kind string, body []byte, signedNote string) error {
	text, err := v.signedText(signedNote)
	if err != nil {
		return err
	}
	if text != statementText(kind, body) {
		return fmt.Errorf("not the %s that was signed", kind)
	}
	return nil
}
