package ldap

import (
	"context"
	"crypto/tls"
	"net"

	"github.com/go-ldap/ldap/v3"
)

// connect returns a connection that closes when ctx ends, as it must.
func (d *Directory) connect(ctx context.Context) (*ldap.Conn, error) {
	select {
	case d.slots <- struct{}{}:
		context.AfterFunc(ctx, func() { <-d.slots })
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	dial := new(net.Dialer).DialContext
	if d.ldaps {
		dial = (&tls.Dialer{Config: d.tls}).DialContext
	}
	socket, err := dial(ctx, "tcp", d.address)
	if err != nil {
		return nil, err
	}
	conn := ldap.NewConn(socket, d.ldaps)
	conn.SetTimeout(timeout)
	conn.Start()
	context.AfterFunc(ctx, func() {
		// The socket goes first, because that also ends a handshake that has stalled.
		_ = socket.Close()
		_ = conn.Close()
	})
	return conn, nil
}
