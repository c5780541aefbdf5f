package writer

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	events                prometheus.Counter
	failures, pinFailures prometheus.Counter
	seconds               prometheus.Histogram
	end                   prometheus.Gauge
}

func newMetrics(r prometheus.Registerer) metrics {
	with := promauto.With(r)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return metrics{
		events:      counter("cairn_committed_events_total", "Events that this instance committed, its own included."),
		failures:    counter("cairn_commit_failures_total", "Attempts to commit that failed."),
		pinFailures: counter("cairn_pin_failures_total", "Commits after which the pin could not be written."),
		seconds: with.NewHistogram(prometheus.HistogramOpts{
			Name: "cairn_commit_seconds", Help: "Time of a commit, with the wait for the ledger lock.",
			Buckets: prometheus.ExponentialBuckets(0.001, 2, 14),
		}),
		end: with.NewGauge(prometheus.GaugeOpts{Name: "cairn_ledger_next_position", Help: "The position of the next event."}),
	}
}

func (m metrics) observe(r *round, took time.Duration) {
	m.events.Add(float64(len(r.rows)))
	m.seconds.Observe(took.Seconds())
	m.end.Set(float64(r.tip.checkpoint.End()))
}
