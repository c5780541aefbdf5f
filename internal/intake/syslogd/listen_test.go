package syslogd

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/source/syslog"
	"cairn/internal/store"
	"cairn/internal/testkit/testenv"
)

func TestUniSSHIsDeduplicatedAndCounted(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		send := func(account string, seqs ...int) (findings []string) {
			r.start(r.net("tcp"))
			conn := dial(t, "tcp", r.address)
			for _, seq := range seqs {
				m := fmt.Sprintf(`<37>1 2026-01-05T10:00:00Z h1 unissh - login [unissh@32473 seq="%d" event="login" space_id="" vault_id=""] `+
					`{"event":"login","account_id":%q}`, seq, account)
				fmt.Fprint(conn, len(m), " ", m)
				say(t, conn, "the host's other messages")
			}
			conn.Close()
			r.Close()
			for _, f := range r.Findings(event.Open) {
				findings = append(findings, fmt.Sprint(f.Kind, " ", f.Label(), " ", strings.Split(f.Detail, ".")[0]))
			}
			return findings
		}
		equal(t, "a hole", send("ana", 5, 6, 6, 9), []string{"gap net/h1 2 entries are missing: seq 7 to 8"})
		equal(t, "sent again", send("ana", 5, 6, 7, 8, 9), nil)
		equal(t, "entries", len(r.Events("actor:ana")), 5)
		equal(t, "a restore", send("bob", 9), []string{"conflict net/h1 1 event reuses the id of an earlier one with other content"})
		r.MustVerify()
	})
}

func TestOnlyATimeWithAZoneCanShowAWrongClock(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("udp"))
	conn, ahead := dial(t, "udp", r.address), time.Now().UTC().Add(9*time.Hour)
	fmt.Fprintf(conn, "<13>%s east app: x", ahead.Format(time.Stamp))
	fmt.Fprintf(conn, "<13>1 %s wrong app - - - x", ahead.Format(time.RFC3339))
	r.awaitTexts("source:net", "x", "x")
	open := r.Findings(event.Open)
	equal(t, "findings", fmt.Sprint(len(open), " ", open[0].Kind, " ", open[0].Sender), "1 clock_skew wrong")
}

func TestLongAndBrokenFrames(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("tcp"))
	conn, long := dial(t, "tcp", r.address), strings.Repeat("x", 100<<10)
	// More than there are places, so each must be given back.
	want := append(slices.Repeat([]string{long}, 2*largeFrames), "after")
	say(t, conn, strings.Repeat("y", syslog.MaxMessage))
	say(t, conn, want...)
	_, _ = io.WriteString(conn, "<13>half")
	r.awaitTexts("source:net type:app", want...)
	r.Close()
	truncated := r.Events("type:truncated")
	equal(t, "kept", []int{len(r.Bytes(truncated[0])), len(r.Bytes(truncated[1]))}, []int{syslog.MaxMessage, len("<13>half")})
	equal(t, "lost", r.lost(), lost{event.LossOversize: 1, event.LossCutOff: 1})
}

func TestSendersAreBounded(t *testing.T) {
	r := onSQLite(t)
	for _, hosts := range []string{"a b c listed", "d listed b"} {
		r.start(r.net("udp", "max_senders = 2", "[[source.sender]]", "name = 'listed'"))
		conn := dial(t, "udp", r.address)
		for host := range strings.FieldsSeq(hosts) {
			fmt.Fprintf(conn, "<13>1 - %s app - - - x", host)
		}
		r.Close()
	}
	var senders []string
	for _, e := range r.Events("source:net") {
		senders = append(senders, e.Sender)
	}
	equal(t, "senders", strings.Join(senders, " "), "a b (others) listed (others) listed b")
}

func TestIdleConnectionsCannotLockASenderOut(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("tcp", "max_connections = 3"))
	sender := dial(t, "tcp", r.address)
	say(t, sender, "before")
	r.awaitTexts("source:net", "before")
	for range 20 {
		dial(t, "tcp", r.address)
	}
	say(t, dial(t, "tcp", r.address), "new")
	r.awaitTexts("source:net", "before", "new")
	say(t, sender, "after")
	r.awaitTexts("source:net", "before", "new", "after")
	equal(t, "connections", r.metric("connections"), 3)
	r.Close()
	equal(t, "lost", r.lost(), lost{event.LossOnClose: 19})
}

func (r *rig) refused() store.Refusals {
	total, err := r.refusals.Total(func() (map[string]store.Refusals, error) { return map[string]store.Refusals{}, nil })
	must(r.t, err)
	return total["net"]
}

func TestAllow(t *testing.T) {
	for _, network := range []string{"udp", "tcp"} {
		t.Run(network, func(t *testing.T) {
			r := onSQLite(t)
			r.start(r.net(network, "allow = ['192.0.2.0/24', '::1']"))
			_, _ = io.WriteString(dial(t, network, r.address), "stranger\n")
			await(t, "the refusal", func() bool { return r.refused().LastPeer == "127.0.0.1" })
			must(t, r.Use(r.setup(r.net(network, "allow = ['127.0.0.0/8']"))))
			say(t, dial(t, network, r.address), "welcome")
			r.awaitTexts("source:net", "welcome")
			equal(t, "refused", r.metric("refused_total"), 1)
		})
	}
}

func TestTLSAndClientCertificates(t *testing.T) {
	r := onSQLite(t)
	ca, other := testenv.NewAuthority(t), testenv.NewAuthority(t)
	secure := func(keys ...string) string {
		cert, key := ca.Issue(t, "cairn")
		return r.net("tls", append(keys, fmt.Sprintf("tls_cert = %q\ntls_key = %q", cert, key))...)
	}
	client := func(issuer *testenv.Authority) net.Conn {
		c := &tls.Config{RootCAs: ca.Pool, ServerName: "127.0.0.1", MinVersion: tls.VersionTLS13}
		if issuer != nil {
			pair, err := tls.LoadX509KeyPair(issuer.Issue(t, "relay"))
			must(t, err)
			c.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
		}
		return tls.Client(dial(t, "tcp", r.address), c)
	}
	r.start(secure())
	dial(t, "tcp", r.address).Close() // a health check
	anyone := client(nil)
	say(t, anyone, "anyone")
	r.awaitTexts("source:net", "anyone")
	must(t, r.Use(r.setup(secure())))
	say(t, anyone, "after a new certificate")
	r.awaitTexts("source:net", "anyone", "after a new certificate")

	must(t, r.Use(r.setup(secure(fmt.Sprintf("tls_client_ca = %q", ca.File)))))
	awaitEnd(t, anyone)
	for _, stranger := range []net.Conn{client(nil), client(other)} {
		_, _ = io.WriteString(stranger, "stranger\n")
		awaitEnd(t, stranger)
	}
	say(t, client(ca), "known")
	r.awaitTexts("source:net", "anyone", "after a new certificate", "known")
	await(t, "the refusals", func() bool { return r.refused().Count == 2 })
}

func TestReload(t *testing.T) {
	r := onSQLite(t)
	added, taken := testenv.FreeAddress(t), testenv.FreeAddress(t)
	holder, err := net.Listen("tcp", taken)
	must(t, err)
	defer holder.Close()
	r.start(r.net("tcp"))
	conn := dial(t, "tcp", r.address)

	if r.Use(r.setup(table("more", "tcp://"+added)+table("bad", "tcp://"+taken))) == nil {
		t.Fatal("a port that is taken was accepted")
	}
	say(t, conn, "after a bad one")
	must(t, r.Use(r.setup(r.net("tcp", "time_zone = 'Asia/Tokyo'")+table("more", "tcp://"+added))))
	say(t, conn, "after a good one")
	r.awaitTexts("source:net", "after a bad one", "after a good one")

	more := dial(t, "tcp", added)
	say(t, more, "just before its end")
	must(t, r.Use(r.setup(table("renamed", "tcp://"+r.address))))
	r.awaitTexts("source:more", "just before its end")
	awaitEnd(t, more)
	awaitEnd(t, conn)
	if _, err := net.Dial("tcp", added); err == nil {
		t.Fatal("a removed source still listens")
	}

	// Another spelling of a port that is in use, first in a setup that fails.
	respelt := table("renamed", "tcp://"+strings.Replace(r.address, "127.0.0.1", "localhost", 1))
	equal(t, "refused", r.Use(r.setup(respelt+table("bad", "tcp://"+taken))) != nil, true)
	say(t, dial(t, "tcp", r.address), "restored")
	must(t, r.Use(r.setup(respelt)))
	say(t, dial(t, "tcp", r.address), "respelt")
	r.awaitTexts("source:renamed", "restored", "respelt")
	r.Close()
	equal(t, "lost", r.lost(), lost{})
}

// Over TLS, syslog-ng never looks for the end of a connection before it writes.
func TestTheFirstWriteAfterAStopFails(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("tcp"))
	conn := dial(t, "tcp", r.address)
	say(t, conn, "before")
	r.Close()
	if _, err := io.WriteString(conn, "after\n"); err == nil {
		t.Fatal("the sender would take this for delivered")
	}
}

func TestBadSettingsNameTheirLine(t *testing.T) {
	const tcp = "tcp://127.0.0.1:5514"
	cert, key := testenv.Certificate(t)
	pair := fmt.Sprintf("tls_cert = %q\ntls_key = %q", cert, key)
	for text, want := range map[string]string{
		table("a", ""):                                                        `:4: source "a": listen is ""`,
		table("a", "127.0.0.1:514"):                                           `:4: source "a": listen is`,
		table("a", "udp://127.0.0.1"):                                         `:4: source "a": listen is`,
		table("a", "tls://127.0.0.1:6514"):                                    "add tls_cert and tls_key",
		table("a", tcp, pair):                                                 "tcp:// is not encrypted",
		table("a", tcp) + table("b", "TLS://127.0.0.1:5514", pair):            `:9: source "b": source "a" listens there too`,
		table("a", tcp, "allow = ['lan']"):                                    `:5: source "a": allow has "lan"`,
		table("a", tcp, "allow = []"):                                         "allow is empty",
		table("a", tcp, "time_zone = 'Mars'"):                                 `:5: source "a": unknown time_zone "Mars"`,
		table("a", tcp, "spool_size = 5"):                                     `spool_size is "5"`,
		table("a", tcp, "max_senders = 0"):                                    "max_senders is 0",
		table("a", tcp, "secret_env = 'X'"):                                   "cannot carry a secret",
		table("a", "tls://127.0.0.1:1", pair, "tls_client_ca = '"+key+"'"):    "holds no PEM certificate",
		"[[source]]\nname = 'a'\nkind = 'json'\nallow = ['192.0.2.0/24']\n\n": `:4: source "a": allow is only for kind syslog`,
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}
