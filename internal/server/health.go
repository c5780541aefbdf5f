package server

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"cairn/internal/api"
	"cairn/internal/event"
	"cairn/internal/store"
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
	s.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), openFindings{s.reader})
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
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

// openFindings reads the counts at each scrape, so every instance gives the same.
type openFindings struct {
	trail *store.Reader
}

var (
	openFindingsDesc = prometheus.NewDesc("cairn_open_findings", "Findings that are open. Absent while the trail cannot be read.", []string{"kind"}, nil)
	readableDesc     = prometheus.NewDesc("cairn_trail_readable", "1 if the read side of the database answered this scrape.", nil, nil)
)

func (openFindings) Describe(descs chan<- *prometheus.Desc) {
	descs <- openFindingsDesc
	descs <- readableDesc
}

func (c openFindings) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	counts, err := c.trail.OpenFindings(ctx)
	if err != nil {
		metrics <- prometheus.MustNewConstMetric(readableDesc, prometheus.GaugeValue, 0)
		return
	}
	metrics <- prometheus.MustNewConstMetric(readableDesc, prometheus.GaugeValue, 1)
	for _, kind := range event.FindingKinds() {
		metrics <- prometheus.MustNewConstMetric(openFindingsDesc, prometheus.GaugeValue, float64(counts[kind]), string(kind))
	}
}
