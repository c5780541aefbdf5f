package sink

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"cairn/internal/search"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

func readFrame(t *testing.T, r *bufio.Reader) string {
	var n int
	_, err := fmt.Fscanf(r, "%d", &n)
	must(t, err)
	frame := make([]byte, 1+n)
	_, err = io.ReadFull(r, frame)
	must(t, err)
	return string(frame[1:])
}

func TestSyslogLosesNothingWhenTheReceiverRestarts(t *testing.T) {
	t.Parallel()
	certFile, keyFile := testenv.Certificate(t)
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	must(t, err)
	for _, scheme := range []string{"tcp", "tls"} {
		tr, address := trailtest.Open(t, trailtest.Backends[0].New(t)), testenv.FreeAddress(t)
		s := start(t, tr, configure(t, "syslog", scheme+"://"+address, agents, fmt.Sprintf("ca_file = %q", certFile)))
		for n := 1; n <= 2; n++ {
			tr.Send(trailtest.Jobs("web-01", n, n)...)
			s.awaitFailure("connect")
			listener, err := net.Listen("tcp", address)
			must(t, err)
			conn, err := listener.Accept()
			must(t, err)
			if scheme == "tls" {
				conn = tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{certificate}})
			}
			want := fmt.Sprintf(`<109>1 2026-01-05T10:00:00.000000Z web-01 cairn - syscall [cairn@32473 position="%d" source="agents"] {"position":%[1]d,`, n)
			if got := readFrame(t, bufio.NewReader(conn)); !strings.HasPrefix(got, want) || !strings.HasSuffix(got, `"}`) {
				t.Errorf("%s: got %s", scheme, got)
			}
			s.awaitCaughtUp()
			must(t, listener.Close())
			must(t, conn.Close())
		}
	}
}

func TestSyslogThatTheReceiverDoesNotTakeIsNotDelivered(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	// This fits the sender's buffer, but not the receiver's.
	tr.Send(trailtest.Element("a", "1", strings.Repeat("x", 300_000)))
	start(t, tr, configure(t, "syslog", "tcp://"+listener.Addr().String(), agents, `timeout = "1s"`, `max_bytes = "1MB"`)).awaitFailure("timeout")
}

func TestSyslogOverUDP(t *testing.T) {
	t.Parallel()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	tr.Send(trailtest.Element("a host", "1", strings.Repeat("x", 100_000)), trailtest.Element("a", "2", "next"))
	setup := configure(t, "syslog", "udp://"+conn.LocalAddr().String(), agents, "max_bytes = 65507")
	start(t, tr, setup).awaitCaughtUp()
	for _, want := range [][]string{{"Z - cairn - ", `"omitted":"too_large"`}, {"Z a cairn - ", `"text":"next"`}} {
		datagram := make([]byte, 1<<16)
		n, _, err := conn.ReadFrom(datagram)
		must(t, err)
		contains(t, string(datagram[:n]), want...)
	}

	must(t, conn.Close())
	closed := newSyslog(setup.ways[0])
	closed.take(search.Record{Event: &tr.Events("")[0]})
	if closed.send(t.Context()) == nil {
		t.Error("a port that is closed took a message")
	}
}
