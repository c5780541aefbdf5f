package syslogd

import (
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"cairn/internal/source/syslog"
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

	buffer := make([]byte, 1<<16) // no datagram is larger
	for {
		u.deadline.renew()
		n, from, err := u.ReadFromUDPAddrPort(buffer)
		r := u.route.Load()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			if _, over := u.deadline.state(); over {
				r.feed.lose(syslog.Closed, 1, "")
			}
			return
		} else if err != nil {
			slog.Warn("reading syslog failed", "source", r.Name, "error", err)
			time.Sleep(retryPause)
			continue
		}
		from = plain(from)
		if frame := syslog.Datagram(buffer[:n]); !r.refuses(from.Addr()) && len(frame.Bytes) > 0 {
			sender := syslog.Sender(frame.Bytes, from.Addr().String(), "", r.feed.isHost)
			r.feed.put(syslog.Record{Peer: from.String(), Sender: sender, Frame: frame}, nil)
		}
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
			u.route.Load().feed.lose(syslog.Kernel, int64(drops-counted), "")
			counted = drops
		}
	}
}
