package sink

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/wneessen/go-mail"
)

// An email sends plain text through a mail server, over a connection for each message.
type email struct{ *way }

var mailPorts = map[string]string{"smtps": "465", "smtp": "587", "smtp+plain": "25"}

func (e email) tell(ctx context.Context, n notice) error {
	message, err := e.compose(n)
	if err != nil {
		return err
	}
	host, scheme := e.URL.Hostname(), e.URL.Scheme
	options := []mail.Option{
		mail.WithTLSConfig(e.tls()), mail.WithTimeout(e.Timeout), mail.WithoutNoop(), mail.WithoutRset(),
		mail.WithDialContextFunc(func(_ context.Context, network, _ string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(host, cmp.Or(e.URL.Port(), mailPorts[scheme])))
			if err != nil {
				return nil, err
			}
			// The library's timeout is for each step, and the lease allows for only one.
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			if scheme == "smtps" {
				return tls.Client(conn, e.tls()), nil
			}
			return conn, nil
		}),
	}
	address, _ := netip.ParseAddr(host)
	if local := address.IsLoopback() || host == "localhost"; scheme == "smtps" {
		options = append(options, mail.WithSSL())
	} else if scheme == "smtp+plain" || local && e.CAFile == "" {
		options = append(options, mail.WithTLSPolicy(mail.NoTLS))
	}
	if e.URL.User != nil {
		// The first two refuse to send a password to another machine unencrypted.
		options = append(options, mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin, mail.SMTPAuthCramMD5),
			mail.WithUsername(e.URL.User.Username()), mail.WithPassword(e.Secret.Value))
	}
	client, err := mail.NewClient(host, options...)
	if err != nil {
		return err
	}
	// A server that has taken the message may fail to say goodbye.
	if err := client.DialAndSendWithContext(ctx, message); !message.IsDelivered() {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

func (email) close() {}

func (e email) compose(n notice) (*mail.Msg, error) {
	m := mail.NewMsg(mail.WithNoDefaultUserAgent())
	m.FromMailAddress(e.From)
	m.ToMailAddress(e.To...)
	m.Subject("Cairn: " + oneLine(n.title, 150))
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	var body strings.Builder
	for _, it := range n.items {
		body.WriteString(it.headline)
		if it.subject != "" {
			body.WriteString(" on " + oneLine(it.subject, 200))
		}
		if it.text() != "" {
			body.WriteString(":\n    " + oneLine(it.text(), 2000))
		}
		if it.advice != "" {
			body.WriteString("\n" + it.advice)
		}
		fmt.Fprintf(&body, "\n%s\n\n", it.link)
	}
	if n.checkpoint != "" {
		fmt.Fprintf(&body, "%s\n\n%s", keepAdvice, n.checkpoint)
		if err := m.AttachReader("checkpoint.txt", strings.NewReader(n.checkpoint)); err != nil {
			return nil, err
		}
	}
	m.SetBodyString(mail.TypeTextPlain, body.String())
	return m, nil
}
