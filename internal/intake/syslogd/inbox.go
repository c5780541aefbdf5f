package syslogd

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"cairn/internal/event"
	"cairn/internal/source/syslog"
	"cairn/internal/sys/retry"
)

const (
	// inboxSize is the most that waits in memory, but for one message.
	inboxSize = 512 << 10
	// reserve is how far past spool_size a connection may go as it ends.
	reserve = 32 << 20
	// gather is a pause after a small write, so that a trickle costs few of them.
	gather = 20 * time.Millisecond
)

// An inbox holds what has been read and is not yet on disk.
type inbox struct {
	mu      sync.Mutex
	changed sync.Cond
	way     *way
	waiting batch
	// held is the size of all that is read and not yet in the trail.
	held    int64
	senders map[string]bool
	// hosts holds the senders that are surely hosts, so max_senders bounds it too. senders
	// will not do, since in a spool of format 1 it also has the first words of sentences.
	hosts map[string]bool
	// readAt is that of the latest record. No two are the same.
	readAt                   int64
	failing, closed, crowded bool
}

func (f *feed) configure(w *way) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.way, f.crowded = w, false
	f.changed.Broadcast()
}

// wake has each put look again at whether its connection is ending.
func (f *feed) wake() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.changed.Broadcast()
}

// put takes a message, or counts it as lost. While the spool is full a connection
// waits until it is ending, which leaves the messages with their sender. A
// datagram, which has no ending, cannot.
func (f *feed) put(r syslog.Record, ending func() bool) {
	f.series.received.Inc()
	f.mu.Lock()
	cause := f.awaitRoom(ending)
	if cause == "" {
		f.add(r)
	}
	f.mu.Unlock()
	if cause == "" && r.Extent != syslog.Whole {
		cause = event.LossCause(r.Extent)
	}
	if cause != "" {
		f.lose(cause, 1, r.Peer)
	}
}

func (f *feed) awaitRoom(ending func() bool) (lost event.LossCause) {
	for ; ; f.changed.Wait() {
		patient, room := ending != nil && !ending(), f.way.spoolSize
		if ending != nil && !patient {
			room += reserve
		}
		switch {
		case f.held < room && len(f.waiting.body) < inboxSize:
			return ""
		case patient:
		case f.held >= room:
			return event.LossSpoolFull
		case f.failing:
			return event.LossSpoolFailed
		}
	}
}

func (f *feed) add(r syslog.Record) {
	f.readAt = max(f.readAt+1, time.Now().UnixNano())
	r.ReadAt, r.Sender = time.Unix(0, f.readAt), f.admit(r.Sender)
	before := len(f.waiting.body)
	f.waiting.body = r.Append(f.waiting.body)
	if before == 0 {
		f.waiting.headers = f.way.headers
		f.changed.Broadcast()
	}
	f.waiting.messages++
	f.hold(len(f.waiting.body) - before)
}

func (f *feed) hold(bytes int) {
	f.held += int64(bytes)
	f.series.spooled.Set(float64(f.held))
}

// admit returns the sender for a host. Anyone can claim any name, and each sender
// can have findings, so there are only so many.
func (f *feed) admit(host string) string {
	switch {
	case f.senders[host], f.way.expects(host):
	case len(f.senders) < f.way.maxSenders:
		f.senders[host], f.waiting.senders = true, append(f.waiting.senders, host)
	default:
		if !f.crowded {
			slog.Warn("a syslog source has max_senders, so new hosts share one; raise it", "source", f.name, "sender", syslog.Others)
		}
		f.crowded = true
		return syslog.Others
	}
	if !f.hosts[host] {
		f.hosts[host] = true
		f.waiting.hosts = append(f.waiting.hosts, host)
	}
	return host
}

// isHost reports whether the configuration or an earlier message has named word as a host.
func (f *feed) isHost(word string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.hosts[word] || f.way.expects(word)
}

// take waits for messages. It returns none once the inbox is closed and empty.
func (f *feed) take() (b batch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.waiting.body) == 0 && !f.closed {
		f.changed.Wait()
	}
	b, f.waiting = f.waiting, batch{}
	f.changed.Broadcast()
	return b
}

// fillSpool moves the inbox to the spool until it is closed and empty.
func (f *feed) fillSpool() {
	for b := f.take(); len(b.body) > 0; b = f.take() {
		// write gives up by itself at a stop, so no context ends the tries.
		_ = retry.Every(retryPause).Do(context.Background(), func() error { return f.write(b) })
		retry.Wake(f.spooled)
		if len(b.body) < inboxSize/8 {
			time.Sleep(gather)
		}
	}
}

// write adds b to the spool. If that fails during a stop, it counts b as lost, and the error is final.
func (f *feed) write(b batch) error {
	err := f.spool.add(b)
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil && !f.failing {
		slog.Error("the syslog spool cannot be written", "source", f.name, "error", err)
	}
	f.failing = err != nil
	f.changed.Broadcast()
	if f.failing && f.closed {
		f.lose(event.LossSpoolFailed, b.messages, "")
		return retry.Final(err)
	}
	return err
}
