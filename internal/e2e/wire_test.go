package e2e

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
)

// A wire stands between one instance and PostgreSQL.
type wire struct {
	// URL reaches the database through it.
	URL  string
	trap atomic.Pointer[trap]
}

// A trap springs once, on the next message to the database that holds a text.
type trap struct {
	text string
	// spring may pass the message on, and reports whether the connection survives.
	spring func(pass func()) (survives bool)
	sprung chan struct{}
}

func newWire(t *testing.T, database string) *wire {
	u, err := url.Parse(database)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	w, address := &wire{}, u.Host
	u.Host = listener.Addr().String()
	w.URL = u.String()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go w.carry(client, address)
		}
	}()
	return w
}

// set returns a channel that is closed once the trap has sprung.
func (w *wire) set(text string, spring func(pass func()) bool) <-chan struct{} {
	tr := &trap{text, spring, make(chan struct{})}
	w.trap.Store(tr)
	return tr.sprung
}

func (w *wire) carry(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	var deaf atomic.Bool
	go func() {
		defer client.Close()
		_, _ = io.Copy(writerFunc(func(b []byte) (int, error) {
			if deaf.Load() {
				return 0, net.ErrClosed
			}
			return client.Write(b)
		}), server)
	}()
	_, _ = io.Copy(writerFunc(func(b []byte) (int, error) {
		tr := w.trap.Load()
		if tr == nil || !bytes.Contains(b, []byte(tr.text)) || !w.trap.CompareAndSwap(tr, nil) {
			return server.Write(b)
		}
		defer close(tr.sprung)
		deaf.Store(tr.text == commitMessage)
		if !tr.spring(func() { _, _ = server.Write(b) }) {
			return 0, net.ErrClosed
		}
		return len(b), nil
	}), client)
}

// commitMessage is the writer's. No answer to it gets past a trap.
const commitMessage = "Q\x00\x00\x00\x0bcommit\x00"

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }
