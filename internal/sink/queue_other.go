//go:build !linux

package sink

import "net"

// unacknowledged cannot be known here, so a write that succeeds counts as delivered.
func unacknowledged(net.Conn) (int, error) { return 0, nil }
