package sink

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// metrics has each series for every configured sink, from the start, and even while
// the database is away: the gauges then keep their last values.
type metrics struct {
	set      *Set
	failures *prometheus.CounterVec

	mu   sync.Mutex
	last map[string]Status
}

var (
	deliveredDesc = prometheus.NewDesc("cairn_sink_delivered_seq", "The last position that a sink has dealt with, or -1.", []string{"sink"}, nil)
	lagDesc       = prometheus.NewDesc("cairn_sink_lag", "How many positions the trail holds after that one.", []string{"sink"}, nil)
)

func newMetrics(s *Set) *metrics {
	m := &metrics{set: s, last: map[string]Status{}, failures: prometheus.NewCounterVec(
		prometheus.CounterOpts{Name: "cairn_sink_failures_total", Help: "This instance's failed attempts to deliver."}, []string{"sink"})}
	s.Metrics.MustRegister(m)
	return m
}

func (m *metrics) Describe(descs chan<- *prometheus.Desc) {
	descs <- deliveredDesc
	descs <- lagDesc
	m.failures.Describe(descs)
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	statuses, err := m.set.Statuses(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := 0; err == nil && i < len(statuses); i++ {
		m.last[statuses[i].Sink] = statuses[i]
	}
	for _, w := range m.set.setup.Load().ways {
		s, delivered := m.last[w.Name], int64(-1)
		if s.LastSeq != nil {
			delivered = *s.LastSeq
		}
		out <- prometheus.MustNewConstMetric(deliveredDesc, prometheus.GaugeValue, float64(delivered), w.Name)
		out <- prometheus.MustNewConstMetric(lagDesc, prometheus.GaugeValue, float64(s.Lag), w.Name)
		out <- m.failures.WithLabelValues(w.Name)
	}
}
