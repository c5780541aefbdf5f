package intake

import (
	"log/slog"
	"sync"
	"time"
)

// refusalLog remembers when each source's refusal was last logged. A sender with a
// stale token drops its data in the end, so the operator must hear of it, but a
// stranger must not be able to fill the log.
type refusalLog struct {
	mu     sync.Mutex
	logged map[string]time.Time
}

func (r *refusalLog) due(source string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.logged[source]) < 10*time.Second {
		return false
	}
	if r.logged == nil {
		r.logged = map[string]time.Time{}
	}
	r.logged[source] = time.Now()
	return true
}

// noteRefusal takes "" for every source that is not configured.
func (x *exchange) noteRefusal(source, reason string) {
	x.metrics.lastRefusal.WithLabelValues(source).SetToCurrentTime()
	if source != "" {
		x.refusals.Add(source, x.peer, reason)
	}
	if x.logged.due(source) {
		slog.Warn("a delivery was refused", "source", source, "peer", x.peer, "reason", reason)
	}
}
