package login

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
)

// boots follows one host's events in order of time, and notices its reboots.
//
// The kernel numbers events from 1 at each boot, so a reboot shows as a fall in
// the serials even if no record announces it. Serials also fall a little when
// processors race or the clock is set back, and a call that blocks is dated at its
// start but numbered at its end. So a fall counts only if it is from the median
// of the last few, and after a pause.
type boots struct {
	serials []uint64
	last    event.Time
}

const recentSerials = 5

// begins reports whether e is the first event seen of another boot.
func (b *boots) begins(e *event.Event) bool {
	serial, ok := serialOf(e)
	rebooted := e.Type == "system_boot"
	if ok && len(b.serials) > 0 {
		median, pause := slices.Sorted(slices.Values(b.serials))[(len(b.serials)-1)/2], e.OccurredAt.Sub(b.last)
		rebooted = rebooted || serial <= median/2 && pause >= time.Second || serial < median && pause >= time.Minute
	}
	if rebooted {
		b.serials = nil
	}
	if ok {
		b.serials, b.last = append(b.serials[max(0, len(b.serials)-recentSerials+1):], serial), e.OccurredAt
	}
	return rebooted
}

// serialOf reads an id that is "seconds.millis:serial", or the bare serial.
// auditd numbers its own records apart, and restarts without a reboot.
func serialOf(e *event.Event) (uint64, bool) {
	serial, err := strconv.ParseUint(e.ID[strings.LastIndexByte(e.ID, ':')+1:], 10, 32)
	return serial, err == nil && !strings.HasPrefix(e.Type, "daemon_")
}
