package sink

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"cairn/internal/search"
)

// A syslog sends each event as an RFC 5424 message, over one lasting connection.
type syslog struct {
	*way
	batch [][]byte

	// conn is what is written to, and wire the socket beneath it.
	conn, wire net.Conn
	// ended gets the error that ends conn. A receiver never writes, so that is all
	// there is to hear from it.
	ended chan error
}

func newSyslog(w *way) *syslog { return &syslog{way: w} }

func (s *syslog) take(r search.Record) bool {
	if len(s.batch) == s.BatchSize {
		return false
	}
	s.batch = append(s.batch, message(r, s.MaxBytes))
	return true
}

// message has the facility log audit, and the severity notice. The enterprise number
// is the one kept for examples, as in UniSSH's messages.
func message(r search.Record, limit int) []byte {
	header := fmt.Appendf(nil, `<109>1 %s %s cairn - %s [cairn@32473 position="%d" source="%s"] `,
		r.OccurredAt, token(r.Sender, 255), token(r.Type, 32), r.Position, parameter.Replace(token(r.Source, 64)))
	return append(header, fit(r, limit-len(header))...)
}

var parameter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `]`, `\]`)

// token returns value if a header's field can hold it. The JSON has it in any case.
func token(value string, longest int) string {
	if len(value) > longest || strings.ContainsFunc(value, func(r rune) bool { return r < '!' || r > '~' }) {
		return "-"
	}
	return cmp.Or(value, "-")
}

func (s *syslog) empty() bool     { return len(s.batch) == 0 }
func (s *syslog) ready(bool) bool { return true }

func (s *syslog) reset() {
	s.batch = nil
	s.hangUp()
}

func (s *syslog) hangUp() {
	if s.conn != nil {
		_ = s.conn.Close()
		s.conn = nil
	}
}

var syslogPorts = map[string]string{"udp": "514", "tcp": "514", "tls": "6514"}

func (s *syslog) dial(ctx context.Context) error {
	network := strings.Replace(s.URL.Scheme, "tls", "tcp", 1)
	wire, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(s.URL.Hostname(), cmp.Or(s.URL.Port(), syslogPorts[s.URL.Scheme])))
	if err != nil {
		return err
	}
	conn, ended := wire, make(chan error, 1)
	if s.URL.Scheme == "tls" {
		secure := tls.Client(wire, s.tls())
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = wire.Close()
			return err
		}
		conn = secure
	}
	go func() {
		_, err := io.Copy(io.Discard, conn)
		ended <- cmp.Or(err, io.EOF)
	}()
	s.conn, s.wire, s.ended = conn, wire, ended
	return nil
}

// objection is how long a receiver has to refuse a new connection's first batch, as
// one does that wants a client certificate, or a host with nothing on that UDP port.
const objection = 250 * time.Millisecond

func (s *syslog) send(ctx context.Context) error {
	if len(s.ended) > 0 {
		s.hangUp()
	}
	wait := time.Millisecond
	if s.conn == nil {
		if err := s.dial(ctx); err != nil {
			return err
		}
		wait = objection
	}
	conn := s.conn
	defer context.AfterFunc(ctx, func() { _ = conn.SetWriteDeadline(time.Now()) })()
	err := s.write()
	if err == nil {
		err = s.settle(ctx, wait)
	}
	if err != nil {
		s.hangUp()
		return err
	}
	s.batch = nil
	return nil
}

func (s *syslog) write() error {
	var stream []byte
	for _, m := range s.batch {
		if s.URL.Scheme != "udp" {
			stream = fmt.Appendf(stream, "%d %s", len(m), m)
		} else if _, err := s.conn.Write(m); err != nil {
			return err
		}
	}
	if stream == nil {
		return nil
	}
	_, err := s.conn.Write(stream)
	return err
}

// settle waits until the receiver's host has acknowledged every byte. A write that
// succeeds shows only that this machine's kernel has them.
func (s *syslog) settle(ctx context.Context, wait time.Duration) error {
	for ; ; wait = 5 * time.Millisecond {
		select {
		case err := <-s.ended:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		if n, err := unacknowledged(s.wire); n == 0 || err != nil {
			return err
		}
	}
}
