package login

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
)

// A rebootDetector follows one host's events in order of time, and notices its reboots.
//
// The kernel gives events serial numbers from 1 at each boot, so a reboot shows as a fall in the
// serials even if no record announces it. But serials also fall a little when processors race or
// the clock is set back, and a call that blocks is dated at its start but numbered at its end.
// So a fall counts only if it is from the median of the last few, and comes after a pause.
type rebootDetector struct {
	// serials holds the last few serials of the present boot, oldest first.
	serials []uint64
	// lastAt is when the last of those occurred.
	lastAt event.Time
}

const (
	recentSerials = 5
	// pauseBeforeSteepFall is the least pause after which a fall to half or less is a reboot.
	pauseBeforeSteepFall = time.Second
	// pauseBeforeAnyFall is the least pause after which any fall is a reboot.
	pauseBeforeAnyFall = time.Minute
)

// rebootDetectorAt returns a detector that has seen a host's last few events before a time.
func rebootDetectorAt(ctx context.Context, view *search.View, host query.Node, at event.Time) (*rebootDetector, error) {
	before, err := newest(ctx, view, search.Request{Query: &query.Query{Root: host}, Clock: event.Occurred, To: &at}, recentSerials)
	if err != nil {
		return nil, err
	}
	d := &rebootDetector{}
	for i := range slices.Backward(before) {
		d.observe(&before[i])
	}
	return d, nil
}

// observe takes in the host's next event, and reports whether it is the first of a new boot.
func (d *rebootDetector) observe(e *event.Event) (rebooted bool) {
	serial, hasSerial := serialOf(e)
	serialFell := hasSerial && d.isFall(serial, e.OccurredAt)
	rebooted = e.Type == "system_boot" || serialFell
	if rebooted {
		d.serials = nil
	}
	if hasSerial {
		d.serials = append(d.serials, serial)
		if len(d.serials) > recentSerials {
			d.serials = d.serials[1:]
		}
		d.lastAt = e.OccurredAt
	}
	return rebooted
}

// isFall reports whether a serial is low enough, and late enough, to show a reboot.
func (d *rebootDetector) isFall(serial uint64, at event.Time) bool {
	if len(d.serials) == 0 {
		return false
	}
	sorted := slices.Sorted(slices.Values(d.serials))
	median := sorted[(len(sorted)-1)/2]
	pause := at.Sub(d.lastAt)
	if serial <= median/2 && pause >= pauseBeforeSteepFall {
		return true
	}
	return serial < median && pause >= pauseBeforeAnyFall
}

// serialOf reads the kernel's serial from an id, which is "seconds.millis:serial" or the serial
// alone. The records that auditd writes about itself have none, because auditd numbers those
// separately, and can restart without a reboot.
func serialOf(e *event.Event) (serial uint64, ok bool) {
	afterColon := e.ID[strings.LastIndexByte(e.ID, ':')+1:]
	serial, err := strconv.ParseUint(afterColon, 10, 32)
	return serial, err == nil && !strings.HasPrefix(e.Type, "daemon_")
}
