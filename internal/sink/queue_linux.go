package sink

import (
	"cmp"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// unacknowledged counts the bytes that a socket has yet to see acknowledged.
func unacknowledged(conn net.Conn) (n int, err error) {
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := raw.Control(func(fd uintptr) { n, err = unix.IoctlGetInt(int(fd), unix.SIOCOUTQ) })
	return n, cmp.Or(closed, err)
}
