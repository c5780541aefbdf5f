package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/singleflight"
)

// askAfter is how long a read or a write may wait before its server is asked for a sign of life.
const askAfter = 3 * time.Second

var errFrozen = errors.New("the server has stopped answering")

// A watch tells a frozen server from a slow statement. No timeout can do that, since a vacuum may
// take hours. Nor can TCP's keep-alive, since the kernel answers it for a frozen process.
type watch struct {
	config *pgx.ConnConfig
	// asking lets the connections that wait on one server share one question.
	asking singleflight.Group
}

func (w *watch) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := w.config.DialFunc(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &watchedConn{Conn: conn, watch: w, address: address}, nil
}

// isFrozen tries a new connection to the server at an address. Any answer shows that it lives,
// even a refusal.
func (w *watch) isFrozen(address string) bool {
	frozen, _, _ := w.asking.Do(address, func() (any, error) {
		config := w.config.Config.Copy()
		config.ValidateConnect = nil
		config.ConnectTimeout = 0
		config.DialFunc = func(ctx context.Context, network, each string) (net.Conn, error) {
			if each != address {
				return nil, errPassedOver
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		}
		ctx, cancel := context.WithTimeout(context.Background(), w.config.ConnectTimeout)
		defer cancel()
		conn, err := pgconn.ConnectConfig(ctx, config)
		if err == nil {
			return false, conn.Close(ctx)
		}
		if ctx.Err() == nil {
			return false, nil
		}
		slog.Warn("PostgreSQL has stopped answering; any other host in the URL is now tried first", "server", address)
		avoid(address)
		return true, nil
	})
	return frozen == true
}

// A watchedConn closes itself if it waits on a server that is frozen.
type watchedConn struct {
	net.Conn
	watch   *watch
	address string
	frozen  atomic.Bool
}

func (c *watchedConn) Read(b []byte) (int, error)  { return c.watched(c.Conn.Read, b) }
func (c *watchedConn) Write(b []byte) (int, error) { return c.watched(c.Conn.Write, b) }

func (c *watchedConn) watched(transfer func([]byte) (int, error), b []byte) (int, error) {
	var done atomic.Bool
	timer := time.AfterFunc(askAfter, func() { c.closeOnceFrozen(&done) })
	n, err := transfer(b)
	done.Store(true)
	timer.Stop()
	if err != nil && c.frozen.Load() {
		err = fmt.Errorf("%s: %w", c.address, errFrozen)
	}
	return n, err
}

// closeOnceFrozen asks after the server until a transfer is done.
func (c *watchedConn) closeOnceFrozen(done *atomic.Bool) {
	for !done.Load() {
		if c.watch.isFrozen(c.address) && !done.Load() {
			c.frozen.Store(true)
			_ = c.Close()
			return
		}
		time.Sleep(askAfter)
	}
}
