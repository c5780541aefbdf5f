package ledger

import (
	"strings"
	"testing"
)

func TestAStatementPassesForNothingElse(t *testing.T) {
	newKey := func() *Key {
		private, _ := GenerateKey("cairn/test")
		key, err := ParseKey(private)
		if err != nil {
			t.Fatal(err)
		}
		return key
	}
	key := newKey()
	checkpoint, _ := key.Sign(key.NewOrigin(0), &Tree{})
	body, _, _ := strings.Cut(checkpoint.Note, "\n—")
	signed, err := key.SignStatement("bundle", []byte(body))
	if err != nil || key.Verifier.CheckStatement("bundle", []byte(body), signed) != nil {
		t.Fatalf("got %q, %v", signed, err)
	}
	sly, _ := key.SignStatement("x\n0\n"+checkpoint.Root.String(), nil)
	_, asCheckpoint := key.Verifier.Open(signed)
	_, slyCheckpoint := key.Verifier.Open(sly)
	for what, err := range map[string]error{
		"another kind":                   key.Verifier.CheckStatement("report", []byte(body), signed),
		"another body":                   key.Verifier.CheckStatement("bundle", []byte(body+" "), signed),
		"another key's":                  newKey().Verifier.CheckStatement("bundle", []byte(body), signed),
		"a checkpoint":                   asCheckpoint,
		"a checkpoint, by its kind":      slyCheckpoint,
		"a statement, though checkpoint": key.Verifier.CheckStatement("bundle", []byte(body), checkpoint.Note),
	} {
		if err == nil {
			t.Errorf("it passed for %s", what)
		}
	}
}
