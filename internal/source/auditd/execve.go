package auditd

import (
	"strconv"
	"strings"
)

// maxLeftOut bounds the empty arguments made up for numbers that no field has,
// since a damaged record can claim billions.
const maxLeftOut = 256

// A command gathers the arguments from an event's EXECVE records.
type command struct {
	argc string
	args []string
	// next is the number of the argument after those in args and chunks.
	next    int
	leftOut int
	chunks  []string
}

func (c *command) add(body string) {
	for f := range fields(body) {
		if f.name == "argc" {
			c.argc = f.value
			continue
		}
		digits, _, chunked := strings.Cut(f.name[1:], "[")
		n, err := strconv.ParseUint(digits, 10, 30)
		if f.name[0] != 'a' || err != nil { // Such as a1_len.
			continue
		}
		if !chunked || int(n) != c.next-1 {
			c.fillTo(int(n))
			c.next = int(n) + 1
		}
		if chunked {
			c.chunks = append(c.chunks, f.decoded())
		} else {
			c.args = append(c.args, f.decoded())
		}
	}
}

// fillTo completes the arguments before number n.
func (c *command) fillTo(n int) {
	if len(c.chunks) > 0 {
		c.args, c.chunks = append(c.args, strings.Join(c.chunks, "")), nil
	}
	// Without argc this is the later part of an event, and the rest is elsewhere.
	if gap := n - c.next; c.argc != "" && gap > 0 && c.leftOut+gap <= maxLeftOut {
		c.args, c.leftOut = append(c.args, make([]string, gap)...), c.leftOut+gap
	}
}

func (c *command) finish() []string {
	count, _ := strconv.ParseUint(c.argc, 10, 30)
	c.fillTo(int(count))
	return c.args
}
