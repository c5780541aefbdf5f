package syslogd

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/source/syslog"
)

const (
	handshakeTime = 10 * time.Second
	// largeFrameTime keeps a stalled sender from holding a place among largeFrames.
	largeFrameTime = time.Minute
)

// A conn is one connection. It keeps the route that let it in.
type conn struct {
	*net.TCPConn
	streams  *streams
	route    *route
	from     netip.AddrPort
	deadline deadline
	// heard is when it last gave a message, and zero if it never has.
	heard atomic.Int64
	// cut is closed when it must end at once, and done when it has.
	cut, done chan struct{}
	cutOnce   sync.Once
}

func newConn(s *streams, tcp *net.TCPConn) *conn {
	peer, _ := tcp.RemoteAddr().(*net.TCPAddr)
	return &conn{
		TCPConn: tcp, streams: s, route: s.route.Load(), from: plain(peer.AddrPort()),
		deadline: deadline{set: tcp.SetDeadline}, cut: make(chan struct{}), done: make(chan struct{}),
	}
}

// review ends a connection that the present settings would treat otherwise.
func (c *conn) review() {
	if now := c.streams.route.Load(); now.feed != c.route.feed || !now.admitsAlike(c.route.way) || !now.allows(c.from.Addr()) {
		c.end(lastCall)
	}
}

// end closes our half first. A good sender looks for that before it writes, and
// keeps its next message for a new connection.
func (c *conn) end(left time.Duration) {
	_ = c.CloseWrite()
	c.deadline.endWithin(left)
	if left == 0 {
		c.cutOnce.Do(func() { close(c.cut) })
	}
	c.route.feed.wake()
}

func (c *conn) ending() bool {
	ending, _ := c.deadline.state()
	return ending
}

func (c *conn) Read(p []byte) (int, error) {
	c.deadline.renew()
	return c.TCPConn.Read(p)
}

func (c *conn) serve() {
	defer c.Close()
	// Unless the sender ends it, it ends in a reset, even at a crash. The next write
	// then fails, where after a plain close it would succeed and be lost.
	_ = c.SetLinger(0)
	feed := c.route.feed
	feed.series.connections.Inc()
	defer feed.series.connections.Dec()
	stream, client, err := c.handshake()
	if err != nil {
		// A health check connects and leaves.
		if !errors.Is(err, io.EOF) && !c.ending() {
			feed.refuse(c.from.Addr(), "the TLS handshake failed: "+err.Error())
		}
		return
	}
	err = c.readFrames(stream, syslog.Record{Peer: c.from.String(), Client: client})
	if errors.Is(err, io.EOF) {
		_ = c.SetLinger(-1)
	} else if ending, over := c.deadline.state(); errors.Is(err, os.ErrDeadlineExceeded) && (over || !ending) {
		feed.lose(event.LossOnClose, 1, c.from.String())
	}
}

// handshake returns the name in the client's certificate, if it has one.
func (c *conn) handshake() (stream io.Reader, client string, _ error) {
	if c.route.tls == nil {
		return c, "", nil
	}
	c.deadline.frameBy(time.Now().Add(handshakeTime))
	defer c.deadline.frameBy(time.Time{})
	secure := tls.Server(c, c.route.tls)
	if err := secure.Handshake(); err != nil {
		return nil, "", err
	}
	if chain := secure.ConnectionState().PeerCertificates; len(chain) > 0 {
		client = cmp.Or(append([]string{chain[0].Subject.CommonName}, chain[0].DNSNames...)...)
	}
	return secure, check.Brief(client), nil
}

func (c *conn) readFrames(stream io.Reader, r syslog.Record) (err error) {
	address, holding := c.from.Addr().String(), false
	release := func() {
		if holding {
			holding = false
			<-c.streams.large
			c.deadline.frameBy(time.Time{})
		}
	}
	defer release()
	framer := syslog.NewFramer(stream, func() {
		select {
		case c.streams.large <- struct{}{}:
			holding = true
			c.deadline.frameBy(time.Now().Add(largeFrameTime))
		case <-c.cut: // Its next read fails, so the frame grows no further.
		}
	})
	for {
		if r.Frame, err = framer.Next(); err != nil {
			return err
		}
		c.heard.Store(time.Now().UnixNano())
		r.Sender = syslog.Sender(r.Bytes, address, r.Sender, c.route.feed.isHost)
		c.route.feed.put(r, c.ending)
		release()
	}
}
