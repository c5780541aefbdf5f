package sink

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"cairn/internal/testkit/testenv"
)

// A mailbox is an SMTP session that keeps what it is given.
type mailbox struct {
	user    string
	to      []string
	secure  bool
	message []byte

	conn      *smtp.Conn
	delivered chan mailbox
}

func (*mailbox) AuthMechanisms() []string { return []string{sasl.Plain} }
func (m *mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		m.user = user
		if password != secret {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

// Mail refuses a client that greeted with a bare name, as a strict server does.
func (m *mailbox) Mail(string, *smtp.MailOptions) error {
	if !strings.Contains(m.conn.Hostname(), ".") {
		return &smtp.SMTPError{Code: 504, Message: "need a fully qualified hostname"}
	}
	return nil
}

func (m *mailbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	m.to = append(m.to, to)
	if strings.HasPrefix(to, "gone@") {
		return &smtp.SMTPError{Code: 550, Message: "no such user"}
	}
	return nil
}
func (m *mailbox) Data(r io.Reader) (err error) {
	_, m.secure = m.conn.TLSConnectionState()
	m.message, err = io.ReadAll(r)
	m.delivered <- *m
	return err
}
func (*mailbox) Reset()        {}
func (*mailbox) Logout() error { return nil }

// serveMail offers "starttls", "tls" or "plain", and returns its address and a sink's ca_file line.
func serveMail(t *testing.T, offer string) (address, trust string, delivered chan mailbox) {
	delivered = make(chan mailbox, 1)
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &mailbox{conn: c, delivered: delivered}, nil }))
	certFile, keyFile := testenv.Certificate(t)
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	if config := (&tls.Config{Certificates: []tls.Certificate{certificate}}); offer == "tls" {
		listener = tls.NewListener(listener, config)
	} else if offer == "starttls" {
		server.TLSConfig = config
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return listener.Addr().String(), fmt.Sprintf("ca_file = %q", certFile), delivered
}

const (
	addressed = "from = 'Cairn <cairn@example.com>'\nto = ['a@example.com, Ops Team <b@example.com>']"
	signedIn  = "secret_file = 'secret'"
)

func TestEmailIsEncryptedAndItsTextStaysText(t *testing.T) {
	const note = "origin\n7\nAAAA\n\n— origin c2lnbmF0dXJl\n"
	for offer, scheme := range map[string]string{"starttls": "smtp", "tls": "smtps"} {
		address, trust, delivered := serveMail(t, offer)
		w := configure(t, "email", scheme+"://cairn%40example.com@"+address, addressed, signedIn, trust).ways[0]
		it := item{headline: "Event", subject: hostile, detail: hostile, advice: "Look.", link: "https://cairn.example/events/1"}
		must(t, email{w}.tell(t.Context(), notice{title: hostile, items: []item{it}, checkpoint: note}))
		box := <-delivered
		if !box.secure || box.user != "cairn@example.com" || !slices.Equal(box.to, []string{"a@example.com", "b@example.com"}) {
			t.Errorf("%s: %+v", scheme, box)
		}
		message, err := mail.ReadMessage(bytes.NewReader(box.message))
		must(t, err)
		subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
		must(t, err)
		if message.Header.Get("Bcc") != "" || strings.ContainsAny(subject, "\r\n\u202e") || !strings.HasPrefix(subject, "Cairn: <!channel>") {
			t.Errorf("the header is %q", message.Header)
		}
		if id := message.Header.Get("Message-ID"); !strings.HasSuffix(id, "@example.com>") {
			t.Errorf("the message's id is %s", id)
		}
		_, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
		parts := multipart.NewReader(message.Body, params["boundary"])
		next := func() string {
			part, err := parts.NextPart()
			must(t, err)
			text, _ := io.ReadAll(part)
			return string(text)
		}
		body := next()
		contains(t, body, "Look.\r\nhttps://cairn.example/events/1", "— origin")
		if strings.Contains(body, "\nBcc") {
			t.Errorf("a sender's text starts a line: %s", body)
		}
		if attached, _ := base64.StdEncoding.DecodeString(next()); string(attached) != note {
			t.Errorf("the attachment is %q", attached)
		}
	}
}

func TestEmailFailures(t *testing.T) {
	t.Parallel()
	plain, _, delivered := serveMail(t, "plain")
	secure, trust, _ := serveMail(t, "starttls")
	untrusted, _, _ := serveMail(t, "tls")
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer mute.Close()
	wrong := configure(t, "email", "smtp://u@"+secure, addressed, signedIn, trust)
	wrong.ways[0].Secret.Value = "wrong"
	for _, c := range []struct {
		want  string
		setup *Setup
	}{
		{"smtp_535", wrong},
		{"smtp_550", configure(t, "email", "smtp+plain://"+plain, "from = 'a@example.com'", "to = 'gone@example.com'")},
		{"tls", configure(t, "email", "smtps://"+untrusted, addressed)},
		{"tls", configure(t, "email", "smtps://"+plain, addressed)},
		{"request", configure(t, "email", "smtp://"+plain, addressed, trust)}, // no STARTTLS
		{"connect", configure(t, "email", "smtp://"+testenv.FreeAddress(t), addressed)},
		{"timeout", configure(t, "email", "smtp://"+mute.Addr().String(), addressed)},
	} {
		limit := time.Minute
		if c.want == "timeout" {
			limit = 100 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		err := email{c.setup.ways[0]}.tell(ctx, notice{title: "t"})
		cancel()
		if err == nil || classify(err).code != c.want || len(delivered) > 0 {
			t.Errorf("%s: got %v, want %s", c.setup.ways[0].URL, err, c.want)
		}
	}
	must(t, email{configure(t, "email", "smtp://"+plain, addressed).ways[0]}.tell(t.Context(), notice{title: "t"}))
}

func TestGreetingIsAFullNameOrAnAddress(t *testing.T) {
	for _, c := range []struct{ hostname, local, want string }{
		{"audit-1.example.com", "192.0.2.7", "audit-1.example.com"},
		{"audit", "192.0.2.7", "[192.0.2.7]"},
		{"", "::ffff:192.0.2.7", "[192.0.2.7]"},
		{"audit", "2001:db8::7", "[IPv6:2001:db8::7]"},
		{"audit", "fe80::7%eth0", "[IPv6:fe80::7]"},
		{"localhost.localdomain", "192.0.2.7", "[192.0.2.7]"},
		{"laptop.local", "192.0.2.7", "[192.0.2.7]"},
		{"audit_1.example.com", "192.0.2.7", "[192.0.2.7]"},
		{"192.0.2.17", "192.0.2.17", "[192.0.2.17]"},
	} {
		if got := greeting(c.hostname, netip.MustParseAddr(c.local)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
