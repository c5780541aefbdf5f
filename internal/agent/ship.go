package agent

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"cairn/internal/sys/sleep"
)

// longestPause is short enough that senders are back well within the time that a
// restarted server allows them.
const longestPause = 30 * time.Second

// A courier gets batches to the server, whatever it answers.
type courier struct {
	*client
	heartbeat time.Duration
	again     bool
	// refused keeps a batch that the server will never take.
	refused func(batch, answer) error
	// pause waits before another try. An error from it gives up.
	pause func(ctx context.Context, cause error) error
	// most is a body's size in bytes. It is lowered when the server finds one too large.
	most int
}

// deliver returns nil once each event of b is stored or has gone to refused.
func (c *courier) deliver(ctx context.Context, b batch) error {
	for {
		head, rest := b.cut(c.most)
		a, err := c.post(ctx, head, c.heartbeat, c.again)
		switch tooLarge := a.status == http.StatusRequestEntityTooLarge; {
		case err != nil || a.ok():
		case !tooLarge && a.status != http.StatusBadRequest:
			err = a
		case tooLarge && len(head.elements) > 1:
			c.most = head.size() / 2
			continue
		case len(head.elements) > 0:
			err = c.refused(head, a)
		}
		if err != nil {
			if err := c.pause(ctx, err); err != nil {
				return err
			}
		} else if b = rest; len(b.elements) == 0 {
			return nil
		}
	}
}

// A shipper empties the spool, in order and one batch at a time.
type shipper struct {
	courier
	agent   *Agent
	backoff *backoff.ExponentialBackOff
	trouble trouble
}

func (a *Agent) newShipper() *shipper {
	s := &shipper{agent: a, backoff: backoff.NewExponentialBackOff(), trouble: trouble{what: "delivering"}}
	s.backoff.MaxInterval = longestPause * 2 / 3
	s.courier = courier{client: a.client, heartbeat: a.Heartbeat, refused: a.deadLetters.add, pause: s.wait, most: math.MaxInt}
	return s
}

// run returns when ctx ends, or once the reader has stopped and all is sent.
func (s *shipper) run(ctx context.Context, sent int64, readerStopped <-chan struct{}) {
	var end place
	for stopping := false; ctx.Err() == nil; {
		b, last, err := s.agent.spool.after(sent)
		if err != nil {
			_ = s.wait(ctx, err)
			continue
		}
		if last == sent {
			if stopping {
				return
			}
			select {
			case <-readerStopped:
				stopping = true
				continue
			case <-s.agent.spooled:
				continue
			case <-time.After(s.heartbeat):
			}
			// An agent that cannot read must not look like an idle host.
			if b.place = end; end.Stream == "" || s.agent.blind.Load() {
				continue
			}
		}
		if s.deliver(ctx, b) != nil {
			return
		}
		s.trouble.note(nil)
		s.backoff.Reset()
		if end = b.end(); last != sent {
			// If this is not saved, a restart repeats a batch, which the server drops.
			if err := s.agent.spool.markSent(last, s.agent.KeepSent); err != nil {
				slog.Error("the spool cannot be written", "error", err)
			}
			sent = last
		}
	}
}

func (s *shipper) wait(ctx context.Context, cause error) error {
	if ctx.Err() == nil {
		s.trouble.note(cause)
	}
	a, _ := errors.AsType[answer](cause)
	sleep.Lightly(ctx, max(s.backoff.NextBackOff(), min(a.retryAfter, 10*longestPause)), s.agent.reloaded)
	return ctx.Err()
}

// A trouble logs the start, each change and the end of a failure, not each try.
type trouble struct {
	what, last string
}

func (t *trouble) note(err error) {
	switch {
	case err == nil && t.last != "":
		slog.Info(t.what + " works again")
		t.last = ""
	case err != nil && err.Error() != t.last:
		t.last = err.Error()
		slog.Error(t.what+" fails, and is being retried", "error", err)
	}
}
