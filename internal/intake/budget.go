package intake

import (
	"errors"

	"golang.org/x/sync/semaphore"
)

const (
	smallBody    = 1 << 20
	smallShare   = 40 << 20 // a full group of Linux events in a commit, and the next one waiting
	unsizedShare = 16 << 20
)

var errNoRoom = errors.New("too many bodies are in progress")

// A budget bounds the bytes of the bodies in memory. Small bodies have a share
// of their own, so that a queue of large ones cannot hold them up. So do the
// starts of bodies of unknown length, which may be held while waiting for more.
type budget struct {
	small, unsized, large *semaphore.Weighted
}

func newBudget(large int64) budget {
	return budget{semaphore.NewWeighted(smallShare), semaphore.NewWeighted(unsizedShare), semaphore.NewWeighted(large)}
}

func (b budget) forSize(size int64) *semaphore.Weighted {
	if size <= smallBody {
		return b.small
	}
	return b.large
}

// A grant is part of a budget. The zero grant holds nothing.
type grant struct {
	from *semaphore.Weighted
	size int64
}

// keep gives back all but size bytes.
func (g *grant) keep(size int64) {
	if size < g.size {
		g.from.Release(g.size - size)
		g.size = size
	}
}
