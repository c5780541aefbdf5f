package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"testing"

	"cairn/internal/event"
)

// The values were computed in Python, apart from this package. Stored trails
// depend on them, so they never change.
func TestGoldenLeaf(t *testing.T) {
	body := []byte(`[{"id":1}]`)
	seal := SealDelivery([]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, "corvo", event.ViaHTTP, "Cairn-Token=ingest", body)
	e := &event.Event{
		Position: 7, Source: "agents", Sender: "web1", ID: "1", Text: "café", Delivery: 7, Month: 202601,
		OccurredAt: event.ParseTime("2026-01-05T10:00:00Z"), ReceivedAt: event.ParseTime("2026-01-05T10:00:01.5Z"),
		Span: event.Span{Start: 1, Length: 8}, DedupeKey: event.Digest{0xab}, DedupeSum: event.Digest{0xcd},
	}
	for want, got := range map[string]Hash{
		"fd1ebd7a5a6194e0c43d044b21da584095ddfeeed21890276e4395235b06af98": seal.Hash,
		"d015ba26c0d3805900852f0b773bbc58abcd21c28d0c82cbf5ed221f959f1839": seal.Salt(7),
		"93d703640b6593eb020805c2cc456cabcaaf110111e682ce58b44794a27b16a8": new(Hasher).Leaf(e, sha256.Sum256(body[1:9]), seal),
	} {
		if hex.EncodeToString(got[:]) != want {
			t.Errorf("got %x, want %s", got[:], want)
		}
	}
}

func TestEveryFieldChangesTheLeaf(t *testing.T) {
	var e event.Event
	leaf := func() Hash { return new(Hasher).Leaf(&e, Hash{}, Seal{}) }
	seen := map[Hash]string{leaf(): "no change"}
	var change func(name string, v reflect.Value)
	change = func(name string, v reflect.Value) {
		switch v.Kind() {
		case reflect.Struct:
			for i := range v.NumField() {
				change(name+"."+v.Type().Field(i).Name, v.Field(i))
			}
			return
		case reflect.Array:
			v.Index(v.Len() - 1).SetUint(1)
		case reflect.String:
			v.SetString("1")
		default:
			v.SetInt(1)
		}
		if other, ok := seen[leaf()]; ok {
			t.Errorf("%s gives the same leaf as %s", name, other)
		}
		seen[leaf()] = name
		v.SetZero()
	}
	change("Event", reflect.ValueOf(&e).Elem())
}

func TestLeafColumnsAreSorted(t *testing.T) {
	for i, c := range leafColumns[1:] {
		if leafColumns[i].name >= c.name {
			t.Errorf("%s comes before %s", leafColumns[i].name, c.name)
		}
	}
}
