package api

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"
)

const (
	// stallTimeout is how long a client of a streaming route may leave a write waiting.
	stallTimeout = time.Minute
	// closingTimeout is how long a client has to take the notice that its answer ends.
	closingTimeout = time.Second
)

// A streamWriter writes an answer of any length, as long as the client keeps reading
// and the request's context lasts.
type streamWriter struct {
	ctx     context.Context
	w       http.ResponseWriter
	control *http.ResponseController
	written bool
}

func (c call) newStreamWriter() *streamWriter {
	s := &streamWriter{ctx: c.Context(), w: c.w, control: http.NewResponseController(c.w)}
	// The server's read deadline would end the request's context.
	_ = s.control.SetReadDeadline(time.Time{})
	_ = s.control.SetWriteDeadline(time.Time{})
	c.w.Header().Set("X-Accel-Buffering", "no")
	return s
}

// Write sends b at once. It fails if the client stalls, or if the request has ended.
func (s *streamWriter) Write(b []byte) (n int, err error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	_ = s.control.SetWriteDeadline(time.Now().Add(stallTimeout))
	// A client that has stopped reading must not keep a request open that has been cut off.
	deadlineShortened := make(chan struct{})
	stop := context.AfterFunc(s.ctx, func() {
		_ = s.control.SetWriteDeadline(time.Now().Add(closingTimeout))
		close(deadlineShortened)
	})
	n, err = s.send(b)
	if !stop() {
		<-deadlineShortened
	}
	_ = s.control.SetWriteDeadline(time.Time{})
	return n, err
}

// writeLast ends an answer, even if the request's context has ended.
func (s *streamWriter) writeLast(b []byte) {
	_ = s.control.SetWriteDeadline(time.Now().Add(closingTimeout))
	_, _ = s.send(b)
}

func (s *streamWriter) send(b []byte) (int, error) {
	s.written = true
	n, err := s.w.Write(b)
	if err != nil {
		return n, err
	}
	return n, s.control.Flush()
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
