package server

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"cairn/internal/api"
)

func (s *Server) healthRoutes(mux *http.ServeMux) {
	ok := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }
	mux.HandleFunc("GET /healthz", ok)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if s.ready.check(r.Context()) != nil {
			api.WriteError(w, http.StatusServiceUnavailable, "the trail cannot be written just now; see the server's log")
			return
		}
		ok(w, r)
	})
}

// readiness tries a real commit. Anyone may ask, so an answer serves for a second.
type readiness struct {
	ping func(context.Context) error

	mu  sync.Mutex
	at  time.Time
	err error
}

func (r *readiness) check(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.at) > time.Second {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		r.err = r.ping(ctx)
		r.at = time.Now()
	}
	return r.err
}
