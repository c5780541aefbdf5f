package syslogd

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"cairn/internal/event"
)

// Labels hold only configured names, since /metrics needs no credential.
type metrics struct {
	received, refused, lost *prometheus.CounterVec
	spooled, connections    *prometheus.GaugeVec
}

func newMetrics(r prometheus.Registerer) metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(r).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append(labels, "source"))
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		return promauto.With(r).NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"source"})
	}
	return metrics{
		received:    counter("cairn_syslog_received_total", "Syslog messages that were read."),
		refused:     counter("cairn_syslog_refused_total", "Datagrams and connections that allow or TLS turned away."),
		lost:        counter("cairn_syslog_lost_total", "Syslog messages lost in whole or in part; for the cause closed, sockets.", "cause"),
		spooled:     gauge("cairn_syslog_spool_bytes", "The size of what was read and is not yet in the trail."),
		connections: gauge("cairn_syslog_connections", "Open syslog connections."),
	}
}

// series are one source's.
type series struct {
	received, refused    prometheus.Counter
	lost                 *prometheus.CounterVec
	spooled, connections prometheus.Gauge
}

// of makes a source's series exist, so that an alert sees their first rise.
func (m metrics) of(name string) series {
	source := prometheus.Labels{"source": name}
	s := series{m.received.With(source), m.refused.With(source), m.lost.MustCurryWith(source), m.spooled.With(source), m.connections.With(source)}
	for _, cause := range event.LossCauses {
		s.lost.WithLabelValues(string(cause))
	}
	return s
}
