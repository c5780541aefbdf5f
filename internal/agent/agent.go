// Package agent ships a host's audit log to Cairn. A reader moves events from the
// log into a spool on disk, and a shipper delivers them from there at least once.
package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"cairn/internal/source/corvo"
	"cairn/internal/sys/retry"
)

// Options configure an Agent.
type Options struct {
	Server Server
	// State is the agent's own folder, and Log the live audit log.
	State, Log, Host string
	// FilterFile is optional.
	FilterFile string
	// SkipRotated leaves out the rotated logs that are there at the very first start.
	SkipRotated bool
	// SpoolLimit bounds the bytes that wait, and KeepSent those kept for Resend.
	SpoolLimit, KeepSent int64
	Heartbeat            time.Duration
}

// An Agent follows one log.
type Agent struct {
	Options
	client      *client
	lock        *flock.Flock
	spool       *spool
	deadLetters deadLetters

	// filters holds the newest filter that the reader has not taken.
	filters chan filter
	// spooled and reloaded wake the shipper.
	spooled, reloaded chan struct{}
	// blind says that the reader is stuck.
	blind atomic.Bool
}

// Open checks the options and takes the state folder, which it creates if need be.
func Open(o Options) (a *Agent, err error) {
	if strings.HasPrefix(o.Host, corvo.Probe) {
		return nil, fmt.Errorf("the host name %q is the probe's, whose events are not stored; give another with --host", o.Host)
	}
	if o.Heartbeat < time.Second || o.SpoolLimit < 1 {
		return nil, errors.New("--heartbeat must be at least 1s, and --spool-limit more than 0")
	}
	// An absent log may yet appear, but one that cannot be read will stay so.
	if log, err := os.Open(o.Log); err == nil {
		_, err = log.ReadAt(make([]byte, 1), 0)
		if _, unreadable := errors.AsType[*fs.PathError](errors.Join(err, log.Close())); unreadable {
			return nil, fmt.Errorf("--log: %w", err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; run the agent as root, or in auditd's log_group", err)
	}
	o.Log = filepath.Clean(o.Log)
	a = &Agent{
		Options: o, deadLetters: deadLettersIn(o.State), lock: flock.New(filepath.Join(o.State, "lock")),
		filters: make(chan filter, 1), spooled: make(chan struct{}, 1), reloaded: make(chan struct{}, 1),
	}
	if a.client, err = o.Server.open(); err != nil {
		return nil, err
	}
	if err := errors.Join(a.reloadFilter(), os.MkdirAll(string(a.deadLetters), 0o700)); err != nil {
		return nil, err
	}
	if ours, err := a.lock.TryLock(); err != nil {
		return nil, err
	} else if !ours {
		return nil, fmt.Errorf("another agent is using %s; stop it, or give this one its own --state", o.State)
	}
	if a.spool, err = openSpool(o.State, "rwc"); err != nil {
		return nil, errors.Join(err, a.lock.Close())
	}
	return a, nil
}

// Reload reads the token and the filter again. What fails stays as it was.
func (a *Agent) Reload() error {
	defer retry.Wake(a.reloaded)
	return errors.Join(a.client.readToken(), a.reloadFilter())
}

func (a *Agent) reloadFilter() error {
	f, err := loadFilter(a.FilterFile)
	if err == nil {
		select {
		case <-a.filters:
		default:
		}
		a.filters <- f
	}
	return err
}

// farewell is how long a stopping agent goes on delivering.
const farewell = 3 * time.Second

// Run ships the log until ctx ends, and then closes the Agent.
func (a *Agent) Run(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, a.spool.db.Close(), a.lock.Close()) }()
	r, err := a.newReader()
	if err != nil {
		return err
	}
	sent, _, err := a.spool.progress()
	if err != nil {
		return err
	}
	shipping, stopShipping := context.WithCancel(context.WithoutCancel(ctx))
	defer stopShipping()
	readerStopped, shipperStopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(shipperStopped)
		a.newShipper().run(shipping, sent, readerStopped)
	}()
	err = r.run(ctx)
	close(readerStopped)
	defer time.AfterFunc(farewell, stopShipping).Stop()
	<-shipperStopped
	return err
}
