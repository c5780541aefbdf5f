//go:build !linux

package syslogd

import "net"

// kernelDrops is known only on Linux.
func kernelDrops(*net.UDPConn) (drops uint32, known bool) { return 0, false }
