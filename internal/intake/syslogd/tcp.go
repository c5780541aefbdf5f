package syslogd

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cairn/internal/sys/retry"
)

// largeFrames is how many connections of a port may be inside a large frame at
// once. Memory is then bounded whatever they send.
const largeFrames = 8

// streams is the transport for TCP and TLS.
type streams struct {
	*net.TCPListener
	route *atomic.Pointer[route]
	large chan struct{}

	mu    sync.Mutex
	conns map[*conn]bool
}

func newStreams(l *net.TCPListener, r *atomic.Pointer[route]) *streams {
	return &streams{
		TCPListener: l, route: r,
		large: make(chan struct{}, largeFrames), conns: map[*conn]bool{},
	}
}

func (s *streams) open() []*conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.conns))
}

// wind leaves a moment to accept those that have connected, and so may have sent.
func (s *streams) wind() { _ = s.SetDeadline(time.Now().Add(quiet)) }

func (s *streams) rerouted() {
	for _, c := range s.open() {
		c.review()
	}
}

// acceptUntilDeadline admits each connection. It returns nil when the listener's deadline passes.
func (s *streams) acceptUntilDeadline() error {
	for {
		tcp, err := s.AcceptTCP()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		}
		if err != nil {
			return err
		}
		s.admit(tcp)
	}
}

func (s *streams) serve() {
	retries := retry.Every(retryPause)
	retries.OnFailure = func(err error, _ int) {
		slog.Warn("accepting a syslog connection failed", "source", s.route.Load().Name, "error", err)
	}
	// The listener's deadline ends the accepting, so no context does.
	_ = retries.Do(context.Background(), s.acceptUntilDeadline)

	// Closed first, so that a sender which reconnects keeps its messages.
	_ = s.Close()
	open := s.open()
	for _, c := range open {
		c.end(lastCall)
	}
	for _, c := range open {
		<-c.done
	}
}

func (s *streams) admit(tcp *net.TCPConn) {
	c := newConn(s, tcp)
	if c.route.refuses(c.from.Addr()) {
		_ = tcp.Close()
		return
	}
	s.makeRoom(c.route.maxConnections)
	s.mu.Lock()
	s.conns[c] = true
	s.mu.Unlock()
	c.review() // A reload may have come since newConn.
	go func() {
		defer close(c.done)
		c.serve()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, c)
	}()
}

// makeRoom ends the idlest connection of the address that has the most. To refuse
// the new one would let a stranger lock senders out, and an idle timeout would
// lose the next message of every quiet host.
func (s *streams) makeRoom(limit int) {
	for open := s.open(); len(open) >= limit; open = s.open() {
		held := map[netip.Addr]int{}
		for _, c := range open {
			held[c.from.Addr()]++
		}
		idlest := slices.MinFunc(open, func(a, b *conn) int {
			return cmp.Or(cmp.Compare(held[b.from.Addr()], held[a.from.Addr()]), cmp.Compare(a.heard.Load(), b.heard.Load()))
		})
		idlest.end(0)
		<-idlest.done
	}
}
