package intake

import (
	"context"
	"time"

	"cairn/internal/source"
	"cairn/internal/writer"
)

// giteaHeader is in each delivery from Gitea or Forgejo.
const giteaHeader = "X-Gitea-Delivery"

// giteaPatience is three fifths of the usual patience. By default that is 4.5 s,
// which is inside the 5 s after which Gitea gives up.
func (in *Intake) giteaPatience() time.Duration { return in.patience * 3 / 5 }

// store commits a batch within the patience that is left. If that is slow, Gitea gets its
// 503 while it still listens. The attempt then goes on, because Gitea never sends again.
func (x *exchange) store(batch *writer.Batch) error {
	submit := func(ctx context.Context) error { return x.submit(ctx, batch) }
	if x.r.Header.Get(giteaHeader) == "" {
		return x.wait(submit)
	}
	late := time.After(x.giteaPatience() - x.waited)
	done := make(chan error, 1)
	go func() { done <- x.wait(submit) }()
	select {
	case err := <-done:
		return err
	case <-late:
	}
	x.answer(x.way.kind.Reply(source.Outcome{
		Case: source.Unavailable, Reason: "the delivery is not stored yet, but may be in a few seconds; look for it before you send it again",
	}))
	x.answered = true
	return <-done
}
