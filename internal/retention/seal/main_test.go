package seal_test

import (
	"reflect"
	"testing"

	"cairn/internal/event"
	"cairn/internal/retention/seal"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

var must = trailtest.Must

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// deliver sends so many deliveries from one host, each of size events.
func deliver(tr *trailtest.Trail, host string, deliveries, size int) {
	for n := range deliveries {
		tr.Send(trailtest.Jobs(host, n*size, (n+1)*size-1)...)
	}
}

func sealAll(t *testing.T, s *seal.Sealer) (seal.Outcome, error) {
	return s.All(t.Context(), store.Reuse, func(_, _ int64) {})
}

// spans returns the first and last position of each segment.
func spans(tr *trailtest.Trail) (all []event.Range) {
	for _, s := range tr.Segments() {
		all = append(all, event.Range{s.First, s.Last})
	}
	return all
}

// sendersRows counts the rows of the events that are not Cairn's own.
func sendersRows(tr *trailtest.Trail) int64 {
	return tr.Number("select count(*) from audit_event where source <> 'cairn'")
}
