package api

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"
)

const (
	// stall is how long a client of a streaming route may leave a write waiting.
	stall = time.Minute
	// lastWords is how long it has to take the notice that its answer ends.
	lastWords = time.Second
)

// A patient writes an answer of any length, as long as the client keeps reading
// and the request's context lasts.
type patient struct {
	ctx     context.Context
	w       http.ResponseWriter
	control *http.ResponseController
	written bool
}

func (c call) patient() *patient {
	p := &patient{ctx: c.Context(), w: c.w, control: http.NewResponseController(c.w)}
	// The server's read deadline would end the request's context.
	_ = p.control.SetReadDeadline(time.Time{})
	_ = p.control.SetWriteDeadline(time.Time{})
	c.w.Header().Set("X-Accel-Buffering", "no")
	return p
}

func (p *patient) Write(b []byte) (n int, err error) {
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	_ = p.control.SetWriteDeadline(time.Now().Add(stall))
	// A client that has stopped reading must not keep a request open that has been cut off.
	hurried := make(chan struct{})
	stop := context.AfterFunc(p.ctx, func() {
		_ = p.control.SetWriteDeadline(time.Now().Add(lastWords))
		close(hurried)
	})
	n, err = p.send(b)
	if !stop() {
		<-hurried
	}
	_ = p.control.SetWriteDeadline(time.Time{})
	return n, err
}

// writeLast ends an answer, even if the request's context has ended.
func (p *patient) writeLast(b []byte) {
	_ = p.control.SetWriteDeadline(time.Now().Add(lastWords))
	_, _ = p.send(b)
}

func (p *patient) send(b []byte) (int, error) {
	p.written = true
	n, err := p.w.Write(b)
	if err != nil {
		return n, err
	}
	return n, p.control.Flush()
}

// abort ends a request so that no client can take its answer for a whole one.
func (c call) abort() {
	// HTTP/1.0, which nginx speaks by default, ends a body by closing. Only a reset differs.
	if !c.ProtoAtLeast(1, 1) {
		if conn, _, err := http.NewResponseController(c.w).Hijack(); err == nil {
			if secure, ok := conn.(*tls.Conn); ok {
				conn = secure.NetConn()
			}
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.SetLinger(0)
			}
			_ = conn.Close()
		}
	}
	panic(http.ErrAbortHandler)
}
