package witness

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// A Status is how a witness is doing. Its cosignature comes from the database, and
// the rest from this instance's last attempt.
type Status struct {
	Witness string `json:"witness"`
	Key     string `json:"key"`
	Status  string `json:"status"`
	// Origin is the newest epoch's, which the witness must know.
	Origin string `json:"origin"`
	// Checkpoint is the newest that it has cosigned, and Lag counts the positions after that.
	Checkpoint  *string    `json:"checkpoint"`
	CosignedAt  event.Time `json:"cosigned_at"`
	Lag         int64      `json:"lag"`
	LastError   *string    `json:"last_error"`
	LastErrorAt event.Time `json:"last_error_at"`
}

// The values of Status.Status.
const (
	waiting      = "waiting"
	healthy      = "healthy"
	failing      = "failing"
	unregistered = "unregistered"
	disagrees    = "disagrees"
)

func (r refusal) status() string {
	switch r.Kind {
	case "":
		return healthy
	case event.WitnessUnregistered:
		return unregistered
	}
	return disagrees
}

// Statuses lists the configured witnesses.
func (s *Set) Statuses(ctx context.Context) ([]Status, error) {
	stored, err := s.Trail.Head(ctx)
	if err != nil {
		return nil, err
	}
	head, _ := ledger.ParseCheckpoint(stored.Note)
	statuses := []Status{}
	for _, p := range s.setup.Load().parties {
		status := Status{Witness: p.Name, Key: p.Key.String(), Status: waiting, Origin: head.Origin, Lag: head.End()}
		if last := p.status.Load(); last != nil {
			status.Status = last.status
			if last.why != "" {
				status.LastError, status.LastErrorAt = &last.why, last.at
			}
		}
		row, err := s.Trail.LastCosignature(ctx, p.Key)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		if c, err := p.Key.Open(row.Note); err == nil {
			status.Checkpoint = &c.Note
			status.CosignedAt = event.At(c.At)
			status.Lag = max(head.End()-c.End(), 0)
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

type metrics struct {
	up       *prometheus.GaugeVec
	failures *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	m := metrics{
		up: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "cairn_witness_up", Help: "1 if a witness had cosigned the newest checkpoint at this instance's last attempt.",
		}, []string{"witness"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "cairn_witness_failures_total", Help: "This instance's attempts that got no cosignature.",
		}, []string{"witness"}),
	}
	registry.MustRegister(m.up, m.failures)
	return m
}

// reset gives each witness its series from the start, and forgets any that a reload removed.
func (m metrics) reset(setup *Setup) {
	m.up.Reset()
	for _, p := range setup.parties {
		m.up.WithLabelValues(p.Name)
		m.failures.WithLabelValues(p.Name)
	}
}

func (m metrics) observe(witness string, up bool) {
	if up {
		m.up.WithLabelValues(witness).Set(1)
	} else {
		m.up.WithLabelValues(witness).Set(0)
		m.failures.WithLabelValues(witness).Inc()
	}
}
