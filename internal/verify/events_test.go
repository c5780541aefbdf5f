package verify_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify"
)

// huge makes each event look like the last of a body at the size limit, and a chunk by itself.
type huge struct {
	*segment.Reader
	held, calls, together atomic.Int64
}

func (h *huge) Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	text := strings.Repeat("x", 9<<20)
	return h.Reader.Walk(ctx, from, to, func(e *event.Event) error {
		e.Text, e.Span.Start = text, 31<<20
		return visit(e)
	})
}

func (h *huge) EachBytes(ctx context.Context, events []event.Event, visit func(int, []byte, *store.Delivery, error) error) error {
	h.calls.Add(1)
	if h.held.Add(1) > 1 {
		h.together.Add(1)
	}
	defer h.held.Add(-1)
	time.Sleep(20 * time.Millisecond)
	return h.Reader.EachBytes(ctx, events, visit)
}

func TestLargeBodiesAreUnpackedOneAtATime(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("h", 1, 5)...)
		events := &huge{Reader: tr.Reader}
		var checks errgroup.Group
		for range 2 {
			checks.Go(func() error {
				_, err := verify.Range(t.Context(), verify.Options{Trail: tr.Reader, Key: tr.Key()}, events, 0, 5)
				return err
			})
		}
		must(t, checks.Wait())
		if events.calls.Load() != 10 || events.together.Load() != 0 {
			t.Errorf("%d of %d bodies were unpacked beside another", events.together.Load(), events.calls.Load())
		}
	})
}
