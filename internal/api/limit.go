package api

import (
	"net/http"

	"golang.org/x/sync/semaphore"
)

// A streamLimit bounds how many requests of one route are open at once, since each holds memory
// for as long as its client likes.
type streamLimit struct {
	most int64
	name string
}

// around returns serve, but refusing a request while the most are open.
func (l streamLimit) around(serve func(route, call) error) func(route, call) error {
	open := semaphore.NewWeighted(l.most)
	return func(rt route, c call) error {
		if !open.TryAcquire(1) {
			c.w.Header().Set("Retry-After", "5")
			return faultf(http.StatusTooManyRequests, "this server has %d %s open, which is its limit; try again once one has ended", l.most, l.name)
		}
		defer open.Release(1)
		return serve(rt, c)
	}
}
