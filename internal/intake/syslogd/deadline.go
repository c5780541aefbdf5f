package syslogd

import (
	"sync"
	"time"
)

// A deadline sets when a socket's next read gives up.
type deadline struct {
	set func(time.Time) error

	mu sync.Mutex
	// frame is when a large frame must be whole, and end when reading must stop.
	frame, end time.Time
}

// renew comes before each read.
func (d *deadline) renew() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.end.IsZero() {
		d.apply()
	}
}

func (d *deadline) apply() {
	if d.end.IsZero() {
		_ = d.set(d.frame)
	} else {
		_ = d.set(time.Now().Add(min(quiet, time.Until(d.end))))
	}
}

func (d *deadline) frameBy(t time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.frame = t
	d.apply()
}

// endWithin can only bring the end nearer.
func (d *deadline) endWithin(left time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if end := time.Now().Add(left); d.end.IsZero() || end.Before(d.end) {
		d.end = end
		d.apply()
	}
}

// state says whether an end is set, and whether it has come.
func (d *deadline) state() (ending, over bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.end.IsZero(), !d.end.IsZero() && !time.Now().Before(d.end)
}
