package agent

import (
	"context"
	"log/slog"
	"math"
	"net/http"
	"time"

	"cairn/internal/sys/retry"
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
	retries retry.Policy
	// most is a body's size in bytes. It is lowered when the server finds one too large.
	most int
}

// deliver returns nil once each event of b is stored or has gone to refused.
func (c *courier) deliver(ctx context.Context, b batch) error {
	return c.retries.Do(ctx, func() (err error) {
		b, err = c.postInParts(ctx, b)
		return err
	})
}

// postInParts sends b in bodies of a size that the server takes. After a failure, it
// returns what is still to be sent.
func (c *courier) postInParts(ctx context.Context, b batch) (unsent batch, _ error) {
	for {
		head, rest := b.cut(c.most)
		a, err := c.post(ctx, head, c.heartbeat, c.again)
		tooLarge := a.status == http.StatusRequestEntityTooLarge
		switch {
		case err != nil || a.ok():
		case !tooLarge && a.status != http.StatusBadRequest:
			err = retry.After(a.retryAfter, a)
		case tooLarge && len(head.elements) > 1:
			c.most = head.size() / 2
			continue
		case len(head.elements) > 0:
			err = c.refused(head, a)
		}
		if err != nil {
			return b, err
		}
		if len(rest.elements) == 0 {
			return rest, nil
		}
		b = rest
	}
}

// A shipper empties the spool, in order and one batch at a time.
type shipper struct {
	courier
	agent   *Agent
	trouble trouble
}

func (a *Agent) newShipper() *shipper {
	s := &shipper{agent: a, trouble: trouble{what: "delivering"}}
	retries := retry.Policy{
		First: 750 * time.Millisecond, Growth: 1.5, Longest: longestPause, Jitter: 2.0 / 3,
		LongestAsked: 10 * longestPause,
		Wake:         a.reloaded,
		OnFailure:    func(err error, _ int) { s.trouble.note(err) },
	}
	s.courier = courier{client: a.client, heartbeat: a.Heartbeat, refused: a.deadLetters.add, retries: retries, most: math.MaxInt}
	return s
}

// run returns when ctx ends, or once the reader has stopped and all is sent.
func (s *shipper) run(ctx context.Context, sent int64, readerStopped <-chan struct{}) {
	var end place
	stopping := false
	for ctx.Err() == nil {
		var b batch
		var last int64
		err := s.retries.Do(ctx, func() (err error) {
			b, last, err = s.agent.spool.after(sent)
			return err
		})
		if err != nil {
			return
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
			if end.Stream == "" || s.agent.blind.Load() {
				continue
			}
			// The heartbeat is an empty batch at the place where the last one ended.
			b.place = end
		}
		if err := s.deliver(ctx, b); err != nil {
			return
		}
		s.trouble.note(nil)
		end = b.end()
		if last != sent {
			// If this is not saved, a restart repeats a batch, which the server drops.
			if err := s.agent.spool.markSent(last, s.agent.KeepSent); err != nil {
				slog.Error("the spool cannot be written", "error", err)
			}
			sent = last
		}
	}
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
