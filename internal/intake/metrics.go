package intake

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"cairn/internal/source"
)

var caseNames = map[source.Case]string{
	source.Stored: "stored", source.Unreadable: "unreadable", source.Refused: "refused",
	source.Oversize: "oversize", source.Unavailable: "unavailable",
}

// Labels hold only configured names, since /metrics needs no credential.
type metrics struct {
	deliveries, stored, duplicates *prometheus.CounterVec
	lastRefusal                    *prometheus.GaugeVec
}

func newMetrics(r prometheus.Registerer) metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(r).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return metrics{
		deliveries: counter("cairn_deliveries_total", "Deliveries, by what became of them.", "source", "outcome"),
		stored:     counter("cairn_events_stored_total", "Delivered events that were new.", "source"),
		duplicates: counter("cairn_events_duplicate_total", "Delivered events that were already stored.", "source"),
		lastRefusal: promauto.With(r).NewGaugeVec(prometheus.GaugeOpts{
			Name: "cairn_last_refusal_timestamp_seconds", Help: "When a credential was last refused. The log has the reason.",
		}, []string{"source"}),
	}
}

// start makes a source's series exist, so that an alert sees their first rise.
func (m metrics) start(name string) {
	for _, outcome := range caseNames {
		m.deliveries.WithLabelValues(name, outcome)
	}
	m.stored.WithLabelValues(name)
	m.duplicates.WithLabelValues(name)
}
