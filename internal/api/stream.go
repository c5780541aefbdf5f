package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"

	"cairn/internal/follow"
	"cairn/internal/query"
)

const (
	// keepAlive is within any proxy's patience.
	keepAlive = 15 * time.Second
	// stall is how long a client of a streaming route may leave a write waiting.
	stall = time.Minute
)

// A patient writes an answer of any length, as long as the client keeps reading.
type patient struct {
	w       http.ResponseWriter
	control *http.ResponseController
	written bool
}

func (c call) patient() *patient {
	p := &patient{w: c.w, control: http.NewResponseController(c.w)}
	// The server's read deadline would end the request's context.
	_ = p.control.SetReadDeadline(time.Time{})
	_ = p.control.SetWriteDeadline(time.Time{})
	c.w.Header().Set("X-Accel-Buffering", "no")
	return p
}

func (p *patient) Write(b []byte) (n int, err error) {
	p.written = true
	_ = p.control.SetWriteDeadline(time.Now().Add(stall))
	if n, err = p.w.Write(b); err == nil {
		err = p.control.Flush()
	}
	_ = p.control.SetWriteDeadline(time.Time{})
	return n, err
}

// streamFrom returns the position after the client's last event, or else the trail's end.
func (a *API) streamFrom(c call, after string) (from int64, resumed bool, err error) {
	end, err := a.Trail.End(c.Context())
	if after = cmp.Or(c.Header.Get("Last-Event-ID"), after); after == "" || err != nil {
		return end, false, err
	}
	last, err := number("Last-Event-ID", after, -1, math.MaxInt64-1)
	return last + 1, true, err
}

func (a *API) stream(c call) error {
	params, err := c.params()
	if err != nil {
		return err
	}
	q, err := query.Parse(params.Get("q"))
	if err != nil {
		return badParameter("q", err)
	}
	from, resumed, err := a.streamFrom(c, params.Get("after"))
	if err != nil {
		return err
	}
	listener := a.Feed.Listen(from)
	defer listener.Close()

	c.w.Header().Set("Content-Type", "text/event-stream")
	out, text := c.patient(), []byte("retry: 2000\n")
	// An id with no data is no event, but the client resumes from it.
	if !resumed {
		text = fmt.Appendf(text, "id: %d\n", from-1)
	}
	text = append(text, '\n')
	for _, warning := range q.Warnings {
		text = appendNotice(text, "warning", warning)
	}
	for err == nil {
		if _, err = out.Write(text); err == nil {
			text, err = a.nextMessages(c, listener, q, text[:0])
		}
	}
	return c.endStream(out, err)
}

// nextMessages appends the next matches or, after keepAlive, the cursor alone.
func (a *API) nextMessages(c call, l *follow.Listener, q *query.Query, text []byte) ([]byte, error) {
	for due := time.Now().Add(keepAlive); len(text) == 0; {
		matches, err := l.Read(c.Context(), q, false, time.Until(due))
		if err != nil {
			return nil, err
		}
		for _, m := range matches {
			data, _ := json.Marshal(m.Event)
			text = fmt.Appendf(text, "id: %d\ndata: %s\n\n", m.Position, data)
		}
		if len(text) == 0 && !time.Now().Before(due) {
			text = fmt.Appendf(text, "id: %d\n\n", l.Next-1)
		}
	}
	if !a.stillAllowed(c) {
		return nil, faultf(http.StatusUnauthorized, "the credential has expired or been revoked")
	}
	return text, nil
}

// endStream says why, so that a broken tail cannot look like a quiet one.
func (c call) endStream(out io.Writer, err error) error {
	why := err.Error()
	if !errors.As(err, &fault{}) && !errors.Is(err, follow.ErrStopped) {
		why = c.excuse(err)
	}
	_, _ = out.Write(appendNotice(nil, "end", why))
	return nil
}

func appendNotice(text []byte, name, message string) []byte {
	data, _ := json.Marshal(map[string]string{"message": message})
	return fmt.Appendf(text, "event: %s\ndata: %s\n\n", name, data)
}
