package syslogd

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"cairn/internal/event"
	"cairn/internal/source/syslog"
	"cairn/internal/sys/retry"
)

const (
	// receiveBuffer rides out a burst. Linux lowers it to net.core.rmem_max.
	receiveBuffer = 8 << 20
	dropsEvery    = time.Second
)

// datagrams is the transport for UDP.
type datagrams struct {
	*net.UDPConn
	route    *atomic.Pointer[route]
	deadline deadline
}

func newDatagrams(conn *net.UDPConn, r *atomic.Pointer[route]) *datagrams {
	_ = conn.SetReadBuffer(receiveBuffer)
	return &datagrams{UDPConn: conn, route: r, deadline: deadline{set: conn.SetReadDeadline}}
}

func (u *datagrams) wind()     { u.deadline.endWithin(lastCall) }
func (u *datagrams) rerouted() {}

func (u *datagrams) serve() {
	var counting sync.WaitGroup
	done := make(chan struct{})
	counting.Go(func() { u.countDrops(done) })
	defer counting.Wait()
	defer close(done)

	retries := retry.Every(retryPause)
	retries.OnFailure = func(err error, _ int) {
		slog.Warn("reading syslog failed", "source", u.route.Load().Name, "error", err)
	}
	// The socket's deadline ends the reading, so no context does.
	_ = retries.Do(context.Background(), u.readUntilDeadline)
}

// readUntilDeadline passes on each datagram. It returns nil when the socket's deadline passes.
func (u *datagrams) readUntilDeadline() error {
	buffer := make([]byte, 1<<16) // No datagram is larger.
	for {
		u.deadline.renew()
		n, from, err := u.ReadFromUDPAddrPort(buffer)
		r := u.route.Load()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			if _, over := u.deadline.state(); over {
				r.feed.lose(event.LossOnClose, 1, "")
			}
			return nil
		}
		if err != nil {
			return err
		}
		from = plain(from)
		frame := syslog.Datagram(buffer[:n])
		if r.refuses(from.Addr()) || len(frame.Bytes) == 0 {
			continue
		}
		sender := syslog.Sender(frame.Bytes, from.Addr().String(), "", r.feed.isHost)
		r.feed.put(syslog.Record{Peer: from.String(), Sender: sender, Frame: frame}, nil)
	}
}

// countDrops asks the kernel now and then, and once more when done.
func (u *datagrams) countDrops(done <-chan struct{}) {
	var counted uint32
	for last := false; !last; {
		select {
		case <-done:
			last = true
		case <-time.After(dropsEvery):
		}
		if drops, known := kernelDrops(u.UDPConn); known && drops != counted {
			u.route.Load().feed.lose(event.LossInKernel, int64(drops-counted), "")
			counted = drops
		}
	}
}
