// Package witness has other parties cosign the trail's checkpoints, by the C2SP witness
// protocol. It only reads what was committed, so no witness can hold up ingest.
package witness

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/config"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/sys/remote"
	"cairn/internal/sys/retry"
	"cairn/internal/writer"
)

// A party is one witness, and what this instance knows of it.
type party struct {
	config.Witness
	client *http.Client

	// turn is held for a round, and guards the rest but status.
	turn chan struct{}
	// sizes are those that the witness was last known to hold, by origin.
	sizes map[string]int64
	// settled holds the checkpoints that need not be sent again, by origin.
	settled map[string]string
	// reported is what the finding was last told, by origin.
	reported map[string]refusal

	status atomic.Pointer[attempt]
	// retryAfter is the wait that the witness asked for in its last answer, in nanoseconds.
	retryAfter atomic.Int64
}

// A Setup is the configured witnesses.
type Setup struct{ parties []*party }

// NewSetup reads the files that the witnesses name. It makes no connection.
func NewSetup(witnesses []config.Witness) (*Setup, error) {
	setup := &Setup{}
	var errs []error
	for _, w := range witnesses {
		client, err := remote.NewClient(w.CAFile)
		if err != nil {
			errs = append(errs, w.At("ca_file").Errorf("%w; check ca_file", err))
		}
		setup.parties = append(setup.parties, &party{
			Witness: w, client: client, turn: make(chan struct{}, 1),
			sizes: map[string]int64{}, settled: map[string]string{}, reported: map[string]refusal{},
		})
	}
	return setup, errors.Join(errs...)
}

// Options say which trail is witnessed.
type Options struct {
	Trail  Trail
	Writer *writer.Writer
	// Head reads the head from the write side, since Trail may be a replica that lags.
	Head    func(context.Context) (store.Head, error)
	Key     ledger.Verifier
	Metrics prometheus.Registerer
}

// A Set keeps the witnesses up to date. Every instance may run one: a witness
// tells each how far the others have taken it.
type Set struct {
	Options
	setup   atomic.Pointer[Setup]
	metrics metrics
}

// New returns a Set that sends nothing until it is run or asked to.
func New(o Options, setup *Setup) *Set {
	s := &Set{Options: o, metrics: newMetrics(o.Metrics)}
	s.use(setup)
	return s
}

func (s *Set) use(setup *Setup) {
	if s.setup.Swap(setup) != setup {
		s.metrics.reset(setup)
	}
}

// Run sends checkpoints to the witnesses of setup until ctx ends.
func (s *Set) Run(ctx context.Context, setup *Setup) {
	s.use(setup)
	s.each(func(p *party) {
		defer p.client.CloseIdleConnections()
		for ctx.Err() == nil {
			upToDate := s.round(ctx, p)
			retry.Sleep(ctx, p.pause(upToDate))
		}
	})
}

// longestRetryAfter bounds the wait that a witness can ask for.
const longestRetryAfter = 15 * time.Minute

// pause returns the time from one round to the next.
func (p *party) pause(upToDate bool) time.Duration {
	if upToDate {
		return p.Every
	}
	retries := retry.Policy{First: min(p.Every, time.Minute), LongestAsked: longestRetryAfter}
	return retries.Pause(1, time.Duration(p.retryAfter.Load()))
}

// catchUpTimeout is how long a bundle waits for a witness.
const catchUpTimeout = 3 * time.Second

// CatchUp sends the newest checkpoint now, and waits briefly for the answers.
func (s *Set) CatchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	s.each(func(p *party) { s.round(ctx, p) })
}

func (s *Set) each(work func(*party)) {
	var running sync.WaitGroup
	for _, p := range s.setup.Load().parties {
		running.Go(func() { work(p) })
	}
	running.Wait()
}
