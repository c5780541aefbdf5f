// Package sample holds the senders of the tests and the demo: a recording of one
// Linux host, web-01, and made-up hosts, UniSSH servers and CodeHerder subscriptions.
//
// The host was recorded from a real kernel (Debian 12, Linux 6.1, auditd 3.0.9) in a
// virtual machine that ran a script: SSH logins, sudo and su, an account created
// and removed, a 20 KB argument, 3,000 arguments, and file names with a newline
// or in Latin-1. The accounts alice, bob and deploy are made up. It spans two
// boots, so serials and login session numbers repeat.
package sample

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the directives below
	"io"
)

var (
	//go:embed web-01.audit.log.gz
	auditLog []byte
	//go:embed web-01.events.jsonl.gz
	events []byte
)

// AuditLog returns the host's audit.log, in auditd's ENRICHED format: 2,936
// events in 19,714 lines. The caller may modify the result.
func AuditLog() []byte { return gunzip(auditLog) }

// Events returns the same events as JSON Lines, each line an element of an
// ingest body, as coalesced by go-libaudit 2.6.2. The id is the bare serial, so
// 144 ids appear twice with different times. The caller may modify the result.
func Events() []byte { return gunzip(events) }

// gunzip panics because its input is fixed at build time, and tested.
func gunzip(compressed []byte) []byte {
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		panic(err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		panic(err)
	}
	return data
}
