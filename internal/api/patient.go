package api

import (
	"crypto/tls"
	"net"
	"net/http"
	"time"
)

// stall is how long a client of a streaming route may leave a write waiting.
const stall = time.Minute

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
