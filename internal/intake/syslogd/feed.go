package syslogd

import (
	"context"
	"log/slog"
	"math"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/source/syslog"
	"cairn/internal/sys/retry"
	"cairn/internal/writer"
)

const (
	retryPause = 500 * time.Millisecond
	// deliverySize is the most that is joined into one delivery, but for one batch.
	deliverySize = 512 << 10
)

// A feed carries one source's messages from its sockets to the trail.
type feed struct {
	inbox
	name    string
	options Options
	spool   *spool
	losses  losses
	series  series
	// refusedAt is when a refusal was last logged.
	refusedAt atomic.Int64

	// spooled has a value if the spool may have more. filled is closed when it never will.
	spooled, filled chan struct{}
	draining        sync.WaitGroup
	abandon         context.CancelFunc
}

func openFeed(name, path string, o Options, s series) (*feed, error) {
	spool, found, err := openSpool(path)
	if err != nil {
		return nil, err
	}
	f := &feed{
		inbox: inbox{senders: found.senders, hosts: found.hosts}, name: name, options: o, spool: spool, losses: newLosses(found.losses), series: s,
		spooled: make(chan struct{}, 1), filled: make(chan struct{}),
	}
	f.changed.L = &f.mu
	f.hold(found.size)
	var ctx context.Context
	ctx, f.abandon = context.WithCancel(context.Background())
	go func() { defer close(f.filled); f.fillSpool() }()
	f.draining.Go(func() { f.drainSpool(ctx) })
	f.draining.Go(func() { f.reportLosses(ctx) })
	return f, nil
}

// close follows the last put. It waits for the disk, and until ctx ends for the database.
func (f *feed) close(ctx context.Context) {
	f.mu.Lock()
	f.closed = true
	f.changed.Broadcast()
	f.mu.Unlock()
	defer context.AfterFunc(ctx, f.abandon)()
	<-f.filled
	f.draining.Wait()
	f.abandon()
	if f.held > 0 && !f.failing {
		slog.Warn("syslog messages stay in the spool until the next start", "source", f.name, "bytes", f.held)
	}
	if err := f.spool.close(); err != nil {
		slog.Warn("closing the syslog spool failed", "source", f.name, "error", err)
	}
}

// drainSpool commits the spool in order. It removes only what is surely in the
// trail, and the writer drops what it is given twice.
func (f *feed) drainSpool(ctx context.Context) {
	f.scrubSpool()
	var logged string
	retries := retry.Every(retryPause)
	retries.OnFailure = func(err error, _ int) {
		if err.Error() != logged {
			slog.Warn("syslog messages wait in the spool", "source", f.name, "error", err)
		}
		logged = err.Error()
	}
	last := false
	for {
		var size int
		err := retries.Do(ctx, func() (err error) {
			size, err = f.deliver(ctx)
			return err
		})
		switch {
		case err != nil, ctx.Err() != nil, size == 0 && last:
			return
		case size == 0:
			select {
			case <-f.spooled:
			case <-f.filled:
				last = true
			}
		case size < deliverySize/8:
			retry.Sleep(ctx, 5*gather) // A larger delivery compresses better.
		}
	}
}

// deliver commits the oldest of the spool, and returns its size.
func (f *feed) deliver(ctx context.Context) (size int, _ error) {
	b, last, err := f.spool.oldest(deliverySize)
	if err != nil || len(b.body) == 0 {
		return 0, err
	}
	if _, err := f.options.Writer.Submit(ctx, f.prepare(b)); err != nil {
		return 0, err
	}
	if err := f.spool.remove(last); err != nil {
		return 0, err
	}
	f.scrubSpool()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hold(-len(b.body))
	f.changed.Broadcast()
	return len(b.body), nil
}

// scrubSpool only logs a failure, since the next delivery tries again.
func (f *feed) scrubSpool() {
	if err := f.spool.scrub(); err != nil {
		slog.Warn("the syslog spool's file still holds messages that are in the trail", "source", f.name, "error", err)
	}
}

func (f *feed) prepare(b batch) *writer.Batch {
	headers, _ := url.ParseQuery(b.headers)
	d := &event.Delivery{Source: f.name, Kind: syslog.Name, Via: event.ViaSyslog, Headers: headers, Body: b.body}
	events, err := syslog.Kind{}.Read(d, math.MaxInt)
	if err != nil {
		// The spool was damaged, which must not hold up what is behind it.
		events = []source.Event{check.UnreadableEvent(d.Body, "", err)}
	}
	return f.options.Writer.Prepare(d, events, syslog.Kind{}.Checker())
}

// refuse counts a peer that was turned away, and logs one a minute.
func (f *feed) refuse(from netip.Addr, reason string) {
	f.series.refused.Inc()
	f.options.Refusals.Add(f.name, from.String(), check.Brief(reason))
	if minute := time.Now().Unix() / 60; f.refusedAt.Swap(minute) != minute {
		slog.Warn("a syslog sender was refused", "source", f.name, "peer", from, "reason", check.Brief(reason))
	}
}
