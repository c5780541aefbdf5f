package agent

import (
	"context"
	"math"
	"time"

	"cairn/internal/sys/retry"
)

// byHand returns a courier for a command, which stops at the first failure. It is
// safe beside a running agent.
func byHand(s Server, state string) (*courier, error) {
	client, err := s.open()
	if err != nil {
		return nil, err
	}
	spool, err := openSpool(state, "ro")
	if err != nil {
		return nil, err
	}
	defer spool.db.Close()
	var saved readerState
	err = spool.load(&saved)
	return &courier{
		client: client, heartbeat: time.Duration(saved.HeartbeatSeconds) * time.Second, again: true, most: math.MaxInt,
		retries: retry.Policy{Tries: 1},
	}, err
}

// Resent says what Resend did.
type Resent struct {
	Events, Refused int
	// From is set if the spool no longer reaches back as far as was asked.
	From time.Time
}

// Resend sends again every batch that was read at or after since, exactly as it
// was numbered, so that a restored server's gap closes.
func Resend(ctx context.Context, s Server, state string, since time.Time) (done Resent, err error) {
	c, err := byHand(s, state)
	if err != nil {
		return done, err
	}
	c.refused = func(b batch, a answer) error {
		done.Refused += len(b.elements)
		return deadLettersIn(state).add(b, a)
	}
	spool, err := openSpool(state, "ro")
	if err != nil {
		return done, err
	}
	defer spool.db.Close()
	sent, _, err := spool.progress()
	if err != nil {
		return done, err
	}
	var id int64
	for id, done.From, err = spool.since(since); err == nil && id < sent; {
		b, last, err := spool.after(id)
		if err == nil && last != id {
			err = c.deliver(ctx, b)
		}
		if err != nil || last == id {
			return done, err
		}
		id, done.Events = last, done.Events+len(b.elements)
	}
	return done, err
}
