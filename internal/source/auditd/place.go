package auditd

import (
	"bytes"
	"hash/crc32"
)

// A place is a spot in a file, told by the last record before it, so that it is
// the same in every copy of the file.
type place struct {
	Stamp string `json:"stamp,omitempty"`
	// Sum tells apart the records of one event.
	Sum uint32 `json:"sum,omitempty"`
	// Since counts the lines since then that were no record.
	Since int `json:"since,omitempty"`
	// Printed is set once the file has shown itself to be ausearch's output.
	Printed bool `json:"printed,omitempty"`
}

type lineKind int

const (
	blank lineKind = iota
	divider
	noRecord
	aRecord
)

func (p *place) advance(line []byte) (header, lineKind) {
	h, ok := parseHeader(line)
	switch {
	case ok:
		if sum := crc32.ChecksumIEEE(line); sum != p.Sum || string(h.stamp) != p.Stamp {
			p.Sum, p.Since = sum, 0
		}
		if string(h.stamp) != p.Stamp {
			p.Stamp = string(h.stamp)
		}
		return h, aRecord
	case len(bytes.TrimSpace(line)) == 0:
		return h, blank
	case string(line) == "----", p.Printed && len(line) == len("time->Mon Jan  2 15:04:05 2006") && bytes.HasPrefix(line, []byte("time->")):
		p.Printed = true
		return h, divider
	}
	p.Since++
	return h, noRecord
}
