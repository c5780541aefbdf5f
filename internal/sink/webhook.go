package sink

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"

	"cairn/internal/search"
)

// A webhook posts signed batches of events.
type webhook struct {
	*way
	poster poster
	batch  []encoded
	size   int
}

type encoded struct {
	search.Record
	json []byte
}

const (
	opening, closing = `{"events":[`, `]}`
	wrapping         = len(opening) + len(closing)
	// stub is the size to which an event is cut if the receiver refuses it alone.
	stub = 2000
)

func newWebhook(w *way) *webhook { return &webhook{way: w, poster: newPoster(w)} }

func (w *webhook) take(r search.Record) bool {
	if len(w.batch) == w.BatchSize {
		return false
	}
	text := fit(r, w.MaxBytes-wrapping)
	if wrapping+w.size+len(text) > w.MaxBytes {
		return false
	}
	w.batch, w.size = append(w.batch, encoded{r, text}), w.size+len(text)+len(",")
	return true
}

func (w *webhook) empty() bool     { return len(w.batch) == 0 }
func (w *webhook) ready(bool) bool { return true }

func (w *webhook) reset() {
	w.batch, w.size = nil, 0
	w.poster.close()
}

// send answers 413 with smaller batches, and at last by cutting the one event that
// is too large, so that no event can wedge the sink.
func (w *webhook) send(ctx context.Context) error {
	for n := len(w.batch); len(w.batch) > 0; {
		n = min(n, len(w.batch))
		err := w.post(ctx, w.batch[:n])
		refused, _ := errors.AsType[refusal](err)
		switch first := &w.batch[0]; {
		case err == nil:
			w.batch, n = w.batch[n:], 2*n
		case refused.status != http.StatusRequestEntityTooLarge:
			return err
		case n > 1:
			n /= 2
		case len(first.json) > stub:
			first.json = fit(first.Record, stub)
		default:
			return err
		}
	}
	w.batch, w.size = nil, 0
	return nil
}

func (w *webhook) post(ctx context.Context, batch []encoded) error {
	body := []byte(opening)
	for i, e := range batch {
		if i > 0 {
			body = append(body, ',')
		}
		body = append(body, e.json...)
	}
	body = append(body, closing...)
	return w.poster.post(ctx, body, http.Header{
		"X-Cairn-Signature": {sign(w.Secret.Value, body)},
		"X-Cairn-Delivery":  {fmt.Sprintf("%d-%d", batch[0].Position, batch[len(batch)-1].Position)},
	})
}

func sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}
