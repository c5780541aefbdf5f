package terminal

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"
)

// A Progress is one line that is rewritten in place. Off a terminal it is silent.
type Progress struct {
	out   *os.File
	shown time.Time
}

// NewProgress shows progress on out.
func NewProgress(out *os.File) *Progress {
	if !term.IsTerminal(int(out.Fd())) {
		out = nil
	}
	return &Progress{out: out}
}

// Show replaces the line, at most ten times a second.
func (p *Progress) Show(format string, args ...any) {
	if p.out != nil && time.Since(p.shown) > 100*time.Millisecond {
		p.shown = time.Now()
		fmt.Fprint(p.out, "\r\x1b[K", Safe(fmt.Sprintf(format, args...)))
	}
}

// Clear removes the line.
func (p *Progress) Clear() {
	if p.out != nil {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
