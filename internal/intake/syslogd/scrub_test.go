package syslogd

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cairn/internal/testkit/trailtest"
)

func TestTheSpoolKeepsNoTraceOfWhatItHasPassedOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.db")
	s, _, err := openSpool(path)
	trailtest.Must(t, err)
	defer s.close()
	var id int64
	add := func(body string) {
		id++
		trailtest.Must(t, s.add(batch{body: []byte(body)}))
	}
	wantNoTrace := func(when string) {
		t.Helper()
		trailtest.Must(t, s.scrub())
		for _, name := range []string{path, path + "-wal"} {
			content, err := os.ReadFile(name)
			trailtest.Must(t, err)
			if bytes.Contains(content, []byte("hunter2")) {
				t.Errorf("%s, %s has the message", when, filepath.Base(name))
			}
		}
	}

	_, err = s.db.Exec("pragma secure_delete = off")
	trailtest.Must(t, err)
	add("hunter2" + strings.Repeat(".", 500))
	trailtest.Must(t, s.remove(id))
	_, err = s.db.Exec("pragma secure_delete = on")
	trailtest.Must(t, err)
	wantNoTrace("after a server that did not overwrite")

	for n := range 60 {
		add(strings.Repeat("hunter2 ", 1+n*n%700))
	}
	add("a message that still waits")
	trailtest.Must(t, s.remove(id-1))
	wantNoTrace("while another message waits")
}
