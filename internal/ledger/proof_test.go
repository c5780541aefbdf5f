package ledger

import (
	"crypto/sha256"
	"strings"
	"testing"

	"cairn/internal/event"
)

func newKey(t *testing.T, trail string) *Key {
	private, err := GenerateKey(trail)
	must(t, err)
	key, err := ParseKey(private)
	must(t, err)
	return key
}

func TestEveryHashOfEveryProofCounts(t *testing.T) {
	const start = 100
	key, bytes := newKey(t, ""), []byte("{}")
	origin, seal := key.NewOrigin(start), SealDelivery([]byte("nonce"), "json", event.ViaHTTP, "", bytes)
	tree, stored := &Tree{}, tiles{}
	empty, err := key.Sign(origin, tree)
	must(t, err)
	history := []Checkpoint{empty}
	for position := int64(start); position < start+34; position++ {
		tree.Append(new(Hasher).Leaf(&event.Event{Position: position, Actor: "root"}, sha256.Sum256(bytes), seal))
		stored.flush(tree)
		c, err := key.Sign(origin, tree)
		must(t, err)
		history = append(history, c)
		for at := c.Start; at < c.End(); at++ {
			p, err := ProveInclusion(c, stored.read, &event.Event{Position: at, Actor: "root"}, bytes, seal)
			must(t, err)
			must(t, CheckInclusion(p, bytes, key.Verifier))
			hashes := []*Hash{&p.Salt, &p.EventHash, &p.DeliveryHash}
			for i := range p.Hashes {
				hashes = append(hashes, &p.Hashes[i])
			}
			for i, hash := range hashes {
				hash[0] ^= 1
				if p.Check(c, bytes) == nil {
					t.Fatalf("size %d, position %d: hash %d does not count", c.Size, at, i)
				}
				hash[0] ^= 1
			}
			if p.Check(c, []byte("{ }")) == nil {
				t.Fatal("other bytes pass")
			}
			p.Columns["actor"] = "nobody"
			if p.Check(c, bytes) == nil {
				t.Fatal("another actor passes")
			}
		}
		for _, old := range history {
			proof, err := ProveConsistency(c, stored.read, old.Size)
			if err != nil || !CheckConsistency(proof, c, old) {
				t.Fatalf("size %d does not extend %d: %v", c.Size, old.Size, err)
			}
			for i := range proof {
				proof[i][0] ^= 1
				if CheckConsistency(proof, c, old) {
					t.Fatalf("size %d from %d: hash %d does not count", c.Size, old.Size, i)
				}
				proof[i][0] ^= 1
			}
		}
	}
}

func TestHonours(t *testing.T) {
	head, stored := grow(9)
	older, _ := grow(5)
	newer, _ := grow(10)
	for name, c := range map[string]struct {
		head, pin Checkpoint
		want      bool
	}{
		"no pin":             {head, Checkpoint{}, true},
		"the same":           {head, head, true},
		"an older pin":       {head, older, true},
		"a newer pin":        {head, newer, false},
		"a fork":             {head, Checkpoint{Size: 5, Root: head.Root}, false},
		"a fork of one size": {head, Checkpoint{Size: 9, Root: older.Root}, false},
		"an epoch above":     {Checkpoint{Origin: "next", Start: 9, Size: 1}, head, true},
		"an epoch inside":    {Checkpoint{Origin: "next", Start: 8, Size: 10}, head, false},
	} {
		if got, err := c.head.Honours(c.pin, stored.read); got != c.want || err != nil {
			t.Errorf("%s: %t, %v", name, got, err)
		}
	}
}

func TestOpenNeedsTheKeyAndTheSignedText(t *testing.T) {
	key := newKey(t, "cairn/a")
	c, err := key.Sign(key.NewOrigin(7), &Tree{})
	must(t, err)
	if got, err := key.Verifier.Open(c.Note); err != nil || got != c || c.Start != 7 || c.Trail() != "cairn/a" {
		t.Errorf("opened %+v, %v", got, err)
	}
	if _, err := newKey(t, "cairn/a").Verifier.Open(c.Note); err == nil {
		t.Error("another key of the same name opens it")
	}
	if _, err := key.Verifier.Open(strings.Replace(c.Note, "\n0\n", "\n1\n", 1)); err == nil {
		t.Error("an edited size opens")
	}
}

func TestAKeyIsReadAsAnEditorSavedIt(t *testing.T) {
	want := newKey(t, "cairn/a").Verifier.String()
	if got, err := ParseVerifier("\uFEFF" + want + "\r\n"); err != nil || got.String() != want {
		t.Errorf("got %q, %v", got, err)
	}
}
