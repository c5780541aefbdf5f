package intake

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"
)

const (
	smallBody  = 1 << 20
	smallShare = 24 << 20
)

var errNoRoom = errors.New("too many bodies are in progress")

// A budget bounds the bytes of the bodies in memory. Small bodies have a share
// of their own, so that a queue of large ones cannot hold them up.
type budget struct {
	small, large *semaphore.Weighted
}

func newBudget(large int64) budget {
	return budget{semaphore.NewWeighted(smallShare), semaphore.NewWeighted(large)}
}

// A grant is part of a budget. The zero grant holds nothing.
type grant struct {
	from *semaphore.Weighted
	size int64
}

func (b budget) reserve(ctx context.Context, size int64) (grant, error) {
	from := b.large
	if size <= smallBody {
		from = b.small
	}
	if from.Acquire(ctx, size) != nil {
		return grant{}, errNoRoom
	}
	return grant{from, size}, nil
}

// keep gives back all but size bytes.
func (g *grant) keep(size int64) {
	if size < g.size {
		g.from.Release(g.size - size)
		g.size = size
	}
}
