package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// A failure says that the server at an address has stopped answering, or cannot commit.
type failure struct {
	address string
	at      time.Time
}

// lastFailure belongs to the whole process, so that reads follow the writer to a new primary.
var lastFailure atomic.Pointer[failure]

// avoid has every pool drop its idle connections to an address, and try the URL's other hosts first.
func avoid(address string) { lastFailure.Store(&failure{address: address, at: time.Now()}) }

func addressOf(conn *pgx.Conn) string { return conn.PgConn().Conn().RemoteAddr().String() }

const connectedAtKey = "connected at"

func noteConnection(_ context.Context, conn *pgx.Conn) error {
	conn.PgConn().CustomData()[connectedAtKey] = time.Now()
	return nil
}

// hasFailedSince reports whether a connection's server has failed since the connection was made.
func hasFailedSince(conn *pgx.Conn) bool {
	failed := lastFailure.Load()
	connectedAt, _ := conn.PgConn().CustomData()[connectedAtKey].(time.Time)
	return failed != nil && failed.at.After(connectedAt) && failed.address == addressOf(conn)
}

// shouldPing is pgx's own rule, except that it does not wait on a server that has failed.
func shouldPing(_ context.Context, p stdlib.ShouldPingParams) bool {
	return p.IdleDuration > time.Second && !hasFailedSince(p.Conn)
}

func dropIfFailed(_ context.Context, conn *pgx.Conn) error {
	if hasFailedSince(conn) {
		return driver.ErrBadConn
	}
	return nil
}

// openPool returns a pool that gives up on a frozen server, and goes on with the next that the URL lists.
func openPool(config *pgx.ConnConfig) *sql.DB {
	return sql.OpenDB(connector{config: config, watch: &watch{config: config}})
}

// A connector makes a pool's connections.
type connector struct {
	config *pgx.ConnConfig
	watch  *watch
}

func (connector) Driver() driver.Driver { return stdlib.GetDefaultDriver() }

// Connect tries the server that failed last only if no other will do.
func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	if failed := lastFailure.Load(); failed != nil {
		conn, err := c.connectExcept(ctx, failed.address)
		if err == nil {
			return conn, nil
		}
	}
	return c.connectExcept(ctx, "")
}

var errPassedOver = errors.New("passed over")

func (c connector) connectExcept(ctx context.Context, except string) (driver.Conn, error) {
	config := c.config.Copy()
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == except {
			return nil, errPassedOver
		}
		return c.watch.dial(ctx, network, address)
	}
	options := []stdlib.OptionOpenDB{
		stdlib.OptionAfterConnect(noteConnection), stdlib.OptionShouldPing(shouldPing), stdlib.OptionResetSession(dropIfFailed),
	}
	return stdlib.GetConnector(*config, options...).Connect(ctx)
}
