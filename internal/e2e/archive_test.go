package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

// age gives a trail so many months, up to the present one, and returns them.
func age(t *testing.T, l trail.Location, n int, fill func(tr *trailtest.Trail, month int)) (months []event.Month) {
	must(t, os.MkdirAll(l.Data, 0o700))
	tr := trailtest.OpenAt(t, l, time.Until(event.At(time.Now()).Month().Start(-n).Std().Add(48*time.Hour)))
	for i := range n {
		fill(tr, i)
		if i == n-1 {
			// NextMonth may go past today, so the server opens this month itself.
			months = append(months, tr.Now().Month())
			must(t, tr.Store.PrepareMonths(t.Context()))
			tr.AddUptime(31 * 24 * time.Hour)
		} else {
			months = append(months, tr.NextMonth())
		}
	}
	tr.Stop()
	return months
}

func threeJobs(tr *trailtest.Trail, _ int) {
	tr.Send(trailtest.Jobs(tr.Now().Month().String(), 1, 3)...)
}

const archiveInFolder = "[archive]\nafter_months = 1\nfolder = 'archive'\n"

func TestTheArchiveWithSplitRoles(t *testing.T) {
	t.Parallel()
	superuser := pgtest.Start(t).URL(t)
	role := func(name string) string { return as(t, superuser, "cairn_"+name, "cairn") }
	s := NewServer(t, role("writer"))
	pgtest.Psql(t, superuser, s.Run(0, "roles"))
	owner := s.Location()
	owner.Database = role("admin")
	months := age(t, owner, 5, threeJobs)
	s.Env = append(s.Env, "CAIRN_ADMIN_DATABASE="+role("admin"), "CAIRN_READ_DATABASE="+role("reader"), "CAIRN_CONFIG=cairn.toml")
	s.Write("cairn.toml", "retention_months = 4\n"+archiveInFolder)

	// With nowhere to put them, the server drops what is due and keeps the rest.
	s.Start().AwaitOutput("retention failed.*create or mount it")
	Contains(t, s.Get("/api/count?q=job"), `"count":12,`, months[0].String()+", which were dropped")
	must(t, os.Mkdir(filepath.Join(s.Dir, "archive"), 0o700))
	Contains(t, s.Run(0, "retention", "apply"), months[3].String())
	Contains(t, s.Run(0, "verify"), months[1].String()+", positions 3 to 5, was archived", "OK")
	Contains(t, s.Get("/api/count?q=job"), `"count":12,`)
	Contains(t, s.Get("/api/events/4/raw"), "job 2")

	// A server that is not told of the archive says what it leaves out.
	s.Stop()
	s.Write("no-archive.toml", "")
	s.Start("--config", "no-archive.toml")
	Contains(t, s.Get("/api/count?q=job"), `"count":3,`, "3 months from "+months[1].String())
	Contains(t, s.Want(404, "/api/events/4", readToken, nil).Body, "cairn archive restore "+months[1].String())

	s.Run(0, "archive", "restore", months[1].String(), "--days", "0")
	Contains(t, s.Get("/api/events/4/raw"), "job 2")
	s.Run(0, "redact", "4", "--reason", "a password")
	Contains(t, s.Run(0, "retention", "apply"), months[1].String())
	s.Stop()

	s.Env, s.Database = []string{"CAIRN_CONFIG=cairn.toml"}, role("reader")
	Contains(t, s.Run(0, "verify"), "1 event was redacted", "OK")
	files, err := filepath.Glob(filepath.Join(s.Dir, "archive/*/events/*"))
	must(t, err)
	if len(files) != 3 {
		t.Fatalf("the archive has %q", files)
	}
	must(t, os.Remove(files[0]))
	Contains(t, s.Run(1, "verify"), "positions 3 to 5: the archive's file is missing")
	must(t, os.RemoveAll(filepath.Join(s.Dir, "archive")))
	Contains(t, s.Run(2, "verify"), "NOT CHECKED", "mount it")
}

func TestTrinosFlags(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	for flags, want := range map[string]string{
		"--trino localhost:8080":                        "--trino is the coordinator's address",
		"--trino http://a:b@127.0.0.1:1":                "only over TLS",
		"--trino http://127.0.0.1:1 --trino-table a.b;": "CATALOG.SCHEMA.TABLE",
		"--trino http://127.0.0.1:1":                    "[archive]",
	} {
		Contains(t, s.Run(2, strings.Fields("serve --listen 127.0.0.1:0 "+flags)...), want)
	}
}
