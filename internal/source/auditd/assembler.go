package auditd

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/elastic/go-libaudit/v2/auparse"
)

// These bounds decide where events end, and so what their identities are.
// Changing one makes a new import of an old log differ from the first.
const (
	// window is how many later lines an event waits for its next record.
	window = 1000
	// maxEvent is the size at which an event is cut into parts.
	maxEvent = 2 << 20
	// maxHeld is the size of all waiting events, past which the oldest ends.
	maxHeld = 4 << 20
	// lineCost is what a line weighs besides its bytes.
	lineCost = 32
	// remembered is how many events that ended unfinished are kept in mind.
	remembered = 128
)

// An Assembler gathers lines into events. What it emits depends on the sequence
// of lines alone. The zero value is ready. Its fields are exported so that it
// can be saved as JSON, and are not for callers to change.
type Assembler struct {
	// Open holds the waiting events, the longest idle first.
	Open []*openGroup `json:"open,omitempty"`
	// Held is the sum of their sizes.
	Held int `json:"held,omitempty"`
	// Seen counts lines.
	Seen       int64        `json:"seen,omitempty"`
	Place      place        `json:"place"`
	Unfinished []unfinished `json:"unfinished,omitempty"`
}

type openGroup struct {
	Group
	Size    int   `json:"size"`
	Touched int64 `json:"touched"`
	Syscall bool  `json:"syscall,omitempty"`
	// Parts counts those already emitted.
	Parts int `json:"parts,omitempty"`
	// Printed counts the last lines, if they came from ausearch's current block.
	Printed int `json:"printed,omitempty"`
}

// An unfinished holds digests of what the server takes as an event's identity and content.
type unfinished struct {
	Identity string `json:"identity"`
	Content  string `json:"content"`
}

// NewFile marks the start of a file. It ends no event, since auditd rotates in
// the middle of one.
func (a *Assembler) NewFile() { a.Place = place{} }

// Pending reports whether any line is waiting for the rest of its event.
func (a *Assembler) Pending() bool { return len(a.Open) > 0 }

// Flush ends every waiting event.
func (a *Assembler) Flush(emit func(*Group)) {
	for len(a.Open) > 0 {
		a.end(0, false, emit)
	}
}

// Add takes the next line, which it copies, and emits the events that it ends.
// An emitted Group is the caller's to keep.
func (a *Assembler) Add(line []byte, emit func(*Group)) {
	line = bytes.TrimRight(line, "\r\n")
	// A line with more before its hole is kept as it is, which its identity depends on. The
	// records after the hole are then read as well.
	recovered, whole := afterHoles(line)
	switch h, what := a.Place.advance(line); what {
	case blank:
		return
	case divider:
		// ausearch may print a LOGIN in one block and its SYSCALL in a later one.
		if last := len(a.Open) - 1; last >= 0 && a.Open[last].Printed > 0 {
			a.Open[last].endBlock()
			if a.Open[last].Syscall {
				a.end(last, false, emit)
			}
		}
	case noRecord:
		if whole {
			break
		}
		sum := digest(fmt.Appendf(nil, "%d ", a.Place.Sum), line)
		emit(&Group{Stamp: a.Place.Stamp, Suffix: fmt.Sprintf("+%d-%s", a.Place.Since, sum), Lines: [][]byte{bytes.Clone(line)}})
	case aRecord:
		a.addRecord(&h, line, emit)
	}
	for _, record := range recovered {
		h, _ := parseHeader(record)
		a.addRecord(&h, record, emit)
	}
	a.Seen++
	for len(a.Open) > 0 && (a.Seen-a.Open[0].Touched > window || a.Held > maxHeld) {
		a.end(0, false, emit)
	}
}

// Pass steps over a line that was added already, from another copy of the file.
func (a *Assembler) Pass(line []byte) { a.Place.advance(bytes.TrimRight(line, "\r\n")) }

func (a *Assembler) addRecord(h *header, line []byte, emit func(*Group)) {
	kind := h.kind()
	g := a.take(h)
	if g == nil {
		if kind == auparse.AUDIT_EOE {
			return // It marks an end that was seen already, and says nothing else.
		}
		g = &openGroup{Group: Group{Node: h.host(), Stamp: string(h.stamp), Lines: make([][]byte, 0, 8)}}
	}
	size := len(line) + lineCost
	if len(g.Lines) > 0 && g.Size+size > maxEvent {
		part := g.Group
		emit(&part)
		a.Held -= g.Size
		g.Parts++
		g.Lines, g.Size, g.Printed, g.Suffix = nil, 0, 0, "+"+strconv.Itoa(g.Parts+1)
	}
	g.Lines, g.Size, g.Touched = append(g.Lines, bytes.Clone(line)), g.Size+size, a.Seen
	if a.Place.Printed {
		g.Printed++
	}
	g.Syscall = g.Syscall || kind == auparse.AUDIT_SYSCALL
	a.Open, a.Held = append(a.Open, g), a.Held+size
	if kind == auparse.AUDIT_EOE || kind == auparse.AUDIT_PROCTITLE && g.Syscall || standsAlone(kind) {
		a.end(len(a.Open)-1, true, emit)
	}
}

// take removes the event that h belongs to from Open, if it is there.
func (a *Assembler) take(h *header) *openGroup {
	host := h.host()
	for i, g := range slices.Backward(a.Open) {
		if g.Stamp == string(h.stamp) && g.Node == host {
			a.Open = slices.Delete(a.Open, i, i+1)
			return g
		}
	}
	return nil
}

func (a *Assembler) end(i int, whole bool, emit func(*Group)) {
	g := a.Open[i]
	a.Open, a.Held = slices.Delete(a.Open, i, i+1), a.Held-g.Size
	g.endBlock()
	if !whole && !g.Syscall {
		a.distinguish(&g.Group)
	}
	emit(&g.Group)
}

// endBlock restores the order of lines that ausearch printed backwards.
func (g *openGroup) endBlock() {
	block := g.Lines[len(g.Lines)-g.Printed:]
	g.Printed = 0
	if len(block) < 2 {
		return
	}
	first, _ := parseHeader(block[0])
	last, _ := parseHeader(block[len(block)-1])
	if !isDetail(last.kind()) && (isDetail(first.kind()) || first.kind() == auparse.AUDIT_SYSCALL) {
		slices.Reverse(block)
	}
}

// distinguish gives a late piece of an event its own id, if an earlier piece had
// the same record types. A system call that blocks for long can write one AVC
// and much later another, and the server would take the two for a conflict.
func (a *Assembler) distinguish(g *Group) {
	u := unfinished{digest(fmt.Append(nil, g.Node, " ", g.Stamp, g.Suffix, g.Types())), digest(g.Lines...)}
	i := slices.IndexFunc(a.Unfinished, func(old unfinished) bool { return old.Identity == u.Identity })
	if i < 0 {
		a.Unfinished = append(a.Unfinished[max(0, len(a.Unfinished)+1-remembered):], u)
	} else if a.Unfinished[i] != u {
		g.Suffix += "+" + u.Content
	}
}

func digest(parts ...[]byte) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(part)
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}
