// Package syslogd listens for syslog. No sender waits for an answer or keeps a
// copy, so what is read goes to a spool on disk, and from there to the writer:
//
//	socket → inbox → spool → writer
//
// Each source has its own of all three, so a flood at one costs the others nothing.
package syslogd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

// Options are what a Daemon keeps for its whole life.
type Options struct {
	Writer *writer.Writer
	// Dir holds the spools. It is made when the first is needed.
	Dir      string
	Refusals *watch.Refusals
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// ReportEvery is the least time between two changes of a source's finding.
	// Zero is a minute.
	ReportEvery time.Duration
}

// A Daemon serves the syslog sources of one server.
type Daemon struct {
	options Options
	metrics metrics
	// flushTime is how long a stop waits for the database. What is left stays spooled.
	flushTime time.Duration

	mu      sync.Mutex
	sockets map[port]*socket
	// feeds outlive their sources, whose spools may still hold messages.
	feeds  map[string]*feed
	closed bool
}

// Start resumes every spool that an earlier run left, and listens as setup says.
func Start(o Options, setup *Setup) (*Daemon, error) {
	d := &Daemon{
		options: o, metrics: newMetrics(o.Metrics), flushTime: 3 * time.Second,
		sockets: map[port]*socket{}, feeds: map[string]*feed{},
	}
	if err := d.Use(setup); err != nil {
		d.Close()
		return nil, err
	}
	left, err := os.ReadDir(o.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return d, nil
	}
	for _, file := range left {
		if name, ok := strings.CutSuffix(file.Name(), spoolSuffix); ok {
			err = errors.Join(err, d.openFeed(name))
		}
	}
	if err != nil {
		slog.Warn("the spool of a source that is no longer configured was not read", "error", err)
	}
	return d, nil
}

func (d *Daemon) openFeed(name string) error {
	if d.feeds[name] != nil {
		return nil
	}
	f, err := openFeed(name, filepath.Join(d.options.Dir, name+spoolSuffix), d.options, d.metrics.of(name))
	if err == nil {
		d.feeds[name] = f
	}
	return err
}

// Use puts a setup in force. A port that stays keeps its socket, and each of its
// connections that is still welcome. After an error the old setup is in force.
func (d *Daemon) Use(setup *Setup) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return writer.ErrClosed
	}
	leaving := maps.Clone(d.sockets)
	for _, w := range setup.ways {
		if err := d.openFeed(w.Name); err != nil {
			return w.Errorf("%w", err)
		}
		delete(leaving, w.port)
	}
	bound, err := d.bindNew(setup, leaving)
	if err != nil {
		return err
	}
	d.stop(slices.Collect(maps.Keys(leaving))...)
	maps.Copy(d.sockets, bound)
	for _, w := range setup.ways {
		d.sockets[w.port].use(route{w, d.feeds[w.Name]})
	}
	return nil
}

// bindNew takes every port that setup adds, or none.
func (d *Daemon) bindNew(setup *Setup, leaving map[port]*socket) (map[port]*socket, error) {
	bound := map[port]*socket{}
	var displaced []route
	for _, w := range setup.ways {
		if d.sockets[w.port] != nil {
			continue
		}
		s, err := bind(w.port)
		for old, left := range leaving {
			// As from 127.0.0.1 to 0.0.0.0, which cannot be bound side by side.
			if errors.Is(err, syscall.EADDRINUSE) && old.network == w.port.network && old.number == w.port.number {
				displaced = append(displaced, *left.route.Load())
				delete(leaving, old)
				d.stop(old)
				s, err = bind(w.port)
			}
		}
		if err != nil {
			for _, s := range bound {
				_ = s.transport.Close()
			}
			return nil, errors.Join(w.At("listen").Errorf("%w; choose another address", err), d.restore(displaced))
		}
		bound[w.port] = s
	}
	return bound, nil
}

func (d *Daemon) restore(routes []route) (failed error) {
	for _, r := range routes {
		s, err := bind(r.port)
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("source %q no longer listens: %w; reload again", r.Name, err))
			continue
		}
		d.sockets[r.port] = s
		s.use(r)
	}
	return failed
}

func (d *Daemon) stop(ports ...port) {
	var stopping sync.WaitGroup
	for _, p := range ports {
		stopping.Go(d.sockets[p].stop)
		delete(d.sockets, p)
	}
	stopping.Wait()
}

// Close reads what senders have already sent, and returns once all that was read
// is in the trail or on disk. The writer must still be open.
func (d *Daemon) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.stop(slices.Collect(maps.Keys(d.sockets))...)
	ctx, cancel := context.WithTimeout(context.Background(), d.flushTime)
	defer cancel()
	var closing sync.WaitGroup
	for _, f := range d.feeds {
		closing.Go(func() { f.close(ctx) })
	}
	closing.Wait()
	clear(d.feeds)
}
