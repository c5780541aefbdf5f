package syslogd

import (
	"net"
	"unsafe"

	"golang.org/x/sys/unix"
)

// kernelDrops returns how many datagrams the socket has ever had no room for. It
// asks, because SO_RXQ_OVFL tells of a burst's drops only with the next datagram.
func kernelDrops(conn *net.UDPConn) (drops uint32, known bool) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, false
	}
	var info [unix.SK_MEMINFO_VARS]uint32
	size := uint32(unsafe.Sizeof(info))
	_ = raw.Control(func(fd uintptr) {
		//nolint:gosec // x/sys has no wrapper for this option
		_, _, errno := unix.Syscall6(unix.SYS_GETSOCKOPT, fd, unix.SOL_SOCKET, unix.SO_MEMINFO, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size)), 0)
		known = errno == 0
	})
	return info[unix.SK_MEMINFO_DROPS], known
}
