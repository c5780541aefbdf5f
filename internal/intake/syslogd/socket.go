package syslogd

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// A socket that is stopping reads on until it has been quiet, or for lastCall at
// most. What the kernel holds for it has been sent, as far as any sender knows.
const (
	quiet    = 250 * time.Millisecond
	lastCall = 3 * time.Second
)

// A route is where a socket's messages go, and under what settings.
type route struct {
	*way
	feed *feed
}

// refuses counts a peer that may not send.
func (r *route) refuses(from netip.Addr) bool {
	if r.allows(from) {
		return false
	}
	r.feed.refuse(from, "the address is not in this source's allow")
	return true
}

// A transport is the part of a socket that differs between UDP and TCP.
type transport interface {
	// serve returns after wind, once all that it read is in an inbox.
	serve()
	wind()
	rerouted()
	Close() error
}

// A socket is a bound port, whose route a reload can change.
type socket struct {
	transport transport
	route     atomic.Pointer[route]
	serving   sync.WaitGroup
}

func bind(p port) (*socket, error) {
	s := &socket{}
	if p.network == "udp" {
		conn, err := new(net.ListenConfig).ListenPacket(context.Background(), p.network, p.address())
		if err != nil {
			return nil, err
		}
		s.transport = newDatagrams(conn.(*net.UDPConn), &s.route)
		return s, nil
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), p.network, p.address())
	if err != nil {
		return nil, err
	}
	s.transport = newStreams(listener.(*net.TCPListener), &s.route)
	return s, nil
}

// use starts serving, or changes the route.
func (s *socket) use(r route) {
	r.feed.configure(r.way)
	if s.route.Swap(&r) != nil {
		s.transport.rerouted()
		return
	}
	slog.Info("listening for syslog", "source", r.Name, "listen", r.Listen)
	s.serving.Go(s.transport.serve)
}

func (s *socket) stop() {
	s.transport.wind()
	s.serving.Wait()
	_ = s.transport.Close()
}

// plain drops what a dual-stack socket adds to an address.
func plain(p netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(p.Addr().Unmap().WithZone(""), p.Port())
}
