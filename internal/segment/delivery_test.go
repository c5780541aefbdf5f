package segment_test

import (
	"context"
	"slices"
	"testing"

	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

func TestALargeDeliveryIsPutTogetherOnceForAllItsParts(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	sent := slices.Concat(trailtest.Jobs("a", 1, 5000), trailtest.Jobs("b", 1, 5000))
	tr.Send(sent[:5000]...)
	tr.Send(sent[5000:]...)
	tr.Seal()
	bodies := map[*byte]bool{}
	for part := range slices.Chunk(tr.Events("source:agents"), 700) {
		err := tr.Reader.EachBytes(context.Background(), part, func(i int, bytes []byte, d *store.Delivery, damage error) error {
			if want := sent[part[i].Position]; string(bytes) != want {
				t.Fatalf("got %s, want %s", bytes, want)
			}
			bodies[&d.Body[0]] = true
			return damage
		})
		trailtest.Must(t, err)
	}
	if len(bodies) != 2 {
		t.Errorf("two bodies were put together %d times", len(bodies))
	}
}
