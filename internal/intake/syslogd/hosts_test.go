package syslogd

import (
	"fmt"
	"path/filepath"
	"testing"
)

// sendersOf sends each text after a time, and returns the senders that they were filed under.
func (r *rig) sendersOf(t *testing.T, network string, texts ...string) (senders []string) {
	before := len(r.Events("source:net"))
	conn := dial(t, network, r.address)
	for _, text := range texts {
		_, _ = fmt.Fprintf(conn, "<86>Jan  5 10:00:00 %s\n", text)
	}
	conn.Close()
	await(t, "the messages", func() bool { return len(r.Events("source:net")) == before+len(texts) })
	for _, e := range r.Events("source:net")[before:] {
		senders = append(senders, e.Sender)
	}
	return senders
}

func TestAPlainWordIsAHostOnceItIsKnownAsOne(t *testing.T) {
	for _, network := range []string{"tcp", "udp"} {
		t.Run(network, func(t *testing.T) {
			r := onSQLite(t)
			settings := r.net(network) + "\n[[source.sender]]\nname = 'listed'\n"
			r.start(settings)
			equal(t, "at first", r.sendersOf(t, network, "mail is up", "mail app: x", "mail is up", "listed is up"),
				[]string{"127.0.0.1", "mail", "mail", "listed"})
			r.Close()
			r.start(settings)
			equal(t, "after a restart", r.sendersOf(t, network, "mail is up"), []string{"mail"})
		})
	}
}

func TestKnownHostsAreBoundedByMaxSenders(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("tcp", "max_senders = 2"))
	r.sendersOf(t, "tcp", "a app: x", "b app: x", "c app: x", "d app: x")
	equal(t, "hosts", r.feeds["net"].hosts, map[string]bool{"a": true, "b": true})
}

func TestAWordThatAnOldSpoolTookForAHostIsNotKnown(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("tcp"))
	path := filepath.Join(r.options.Dir, "net"+spoolSuffix)
	r.Close()
	old, _, err := openSpool(path)
	equal(t, "opening", err, nil)
	_, err = old.db.Exec("drop table host; insert into sender values ('Interface')")
	equal(t, "making it old", err, nil)
	equal(t, "closing", old.close(), nil)

	r.start(r.net("tcp"))
	equal(t, "senders", r.sendersOf(t, "tcp", "Interface eth0 is down"), []string{"127.0.0.1"})
}
