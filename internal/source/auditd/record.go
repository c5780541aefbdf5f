// Package auditd turns the lines of an audit.log into events. An [Assembler]
// gathers each event's lines, and an [Encoder] writes them as one element of a
// corvo batch. It does no I/O and reads no clock.
package auditd

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/elastic/go-libaudit/v2/auparse"
)

// A header is the start of a record, "[node=N ]type=T msg=audit(STAMP):". Its
// slices point into the line.
type header struct {
	node, name, stamp []byte
	millis            int64
	serial            uint32
	// body is where the fields start.
	body int
}

// Longer names than these are damage, and would reach the server as columns. A resolver's
// longest name is NI_MAXHOST.
const maxNode, maxTypeName = 1025, 64

func parseHeader(line []byte) (h header, ok bool) {
	line = beforeHole(line)
	rest, named := bytes.CutPrefix(line, []byte("node="))
	if named {
		// auditd writes the name as it is, so it may hold spaces or any other byte. A second
		// "node=" shows a line that was cut short, with the next one joined to it.
		h.node, rest, ok = bytes.Cut(rest, []byte(" type="))
		if len(h.node) > maxNode || bytes.Contains(h.node, []byte(" ")) && bytes.Contains(h.node, []byte("node=")) {
			return header{}, false
		}
	} else {
		rest, ok = bytes.CutPrefix(rest, []byte("type="))
	}
	if !ok {
		return header{}, false
	}
	h.name, rest, _ = bytes.Cut(rest, []byte(" "))
	if len(h.name) == 0 || len(h.name) > maxTypeName {
		return header{}, false
	}
	rest, ok = bytes.CutPrefix(rest, []byte("msg=audit("))
	if !ok {
		return header{}, false
	}
	h.stamp, rest, ok = bytes.Cut(rest, []byte(")"))
	if !ok {
		return header{}, false
	}
	h.body = len(line) - len(bytes.TrimPrefix(rest, []byte(":")))
	h.millis, h.serial, ok = parseStamp(h.stamp)
	return h, ok
}

// parseStamp reads "seconds.millis:serial". Eleven digits of seconds stay within
// the years that RFC 3339 can write.
func parseStamp(stamp []byte) (millis int64, serial uint32, ok bool) {
	seconds, rest, _ := bytes.Cut(stamp, []byte("."))
	fraction, rest, _ := bytes.Cut(rest, []byte(":"))
	s, ms, n := decimal(seconds, 11), decimal(fraction, 3), decimal(rest, 10)
	if min(s, ms, n) < 0 || n > math.MaxUint32 {
		return 0, 0, false
	}
	return s*1000 + ms, uint32(n), true
}

// decimal is negative unless text is digits, and no more than most.
func decimal(text []byte, most int) (n int64) {
	if len(text) == 0 || len(text) > most {
		return -1
	}
	for _, c := range text {
		if c < '0' || c > '9' {
			return -1
		}
		n = n*10 + int64(c-'0')
	}
	return n
}

// host is the node as text. Each byte that is not UTF-8 is written like \xe9, so that two such
// names stay apart.
func (h *header) host() string {
	if utf8.Valid(h.node) {
		return string(h.node)
	}
	var host []byte
	for rest := h.node; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			host = fmt.Appendf(host, `\x%02x`, rest[0])
		} else {
			host = append(host, rest[:size]...)
		}
		rest = rest[size:]
	}
	return string(host)
}

// kind is 0 for a type that is newer than the library's table.
func (h *header) kind() auparse.AuditMessageType {
	kind, _ := auparse.GetAuditMessageType(string(h.name))
	return kind
}

// RecordTime returns the time of a line, and whether it is a record at all.
func RecordTime(line []byte) (time.Time, bool) {
	h, ok := firstHeader(line)
	return time.UnixMilli(h.millis).UTC(), ok
}

// Compare orders two records as the kernel writes them, as far as they show it.
func Compare(a, b []byte) int {
	x, _ := firstHeader(a)
	y, _ := firstHeader(b)
	return cmp.Or(cmp.Compare(x.millis, y.millis), cmp.Compare(x.serial, y.serial), cmp.Compare(rank(x.kind()), rank(y.kind())))
}

var callOrder = []auparse.AuditMessageType{
	auparse.AUDIT_SYSCALL, auparse.AUDIT_BPRM_FCAPS, auparse.AUDIT_EXECVE, auparse.AUDIT_SOCKADDR,
	auparse.AUDIT_CWD, auparse.AUDIT_PATH, auparse.AUDIT_PROCTITLE, auparse.AUDIT_EOE,
}

func rank(kind auparse.AuditMessageType) int { return slices.Index(callOrder, kind) }

// standsAlone is true of what programs and auditd itself write. Whatever the
// kernel writes may belong to a system call that has yet to return.
func standsAlone(kind auparse.AuditMessageType) bool {
	return kind == auparse.AUDIT_USER || kind == auparse.AUDIT_KERNEL ||
		auparse.AUDIT_USER_AUTH <= kind && kind < auparse.AUDIT_SYSCALL ||
		auparse.AUDIT_ANOM_LOGIN_FAILURES <= kind && kind <= auparse.AUDIT_LAST_USER_MSG2
}

// isDetail is true of the records that only describe a system call, and that
// the kernel writes after its SYSCALL.
func isDetail(kind auparse.AuditMessageType) bool { return rank(kind) > 0 }
