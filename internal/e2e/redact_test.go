package e2e

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

func savedInFormat1(t *testing.T) *Server {
	s := NewServer(t, "")
	files, err := zip.OpenReader("testdata/formats/1-sqlite.zip")
	must(t, err)
	defer files.Close()
	must(t, os.CopyFS(s.Dir, files))
	settle(s)
	return s
}

func TestARedactionOfFormat1OutlivesItsMonth(t *testing.T) {
	t.Parallel()
	tr := trailtest.Open(t, savedInFormat1(t).Location())
	for range 3 {
		tr.NextMonth()
		tr.Send(trailtest.Jobs(tr.Now().Month().String(), 1, 1)...)
	}
	_, err := retention.Keeper{Policy: retention.Policy{DropAfter: 1}, Writer: tr.Owner(), Trail: tr.Reader}.Apply(t.Context())
	must(t, err)
	if left := tr.Events("type:redacted"); len(left) > 0 {
		t.Fatalf("the month has not left: %+v", left)
	}
	if got := tr.Send(trailtest.Element("a", "secret", "rm -rf", "hunter2")); got.Stored != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestARedactionOfFormat1IsFinishedByRunningItAgain(t *testing.T) {
	t.Parallel()
	s := savedInFormat1(t)
	s.Start()
	quotesActor := func() bool {
		for _, f := range GetJSON[struct{ Findings []event.Finding }](s, "/api/findings").Findings {
			var evidence struct{ Latest []struct{ Actor string } }
			if f.Kind == event.KindRule {
				must(t, json.Unmarshal(f.Evidence, &evidence))
				return evidence.Latest[0].Actor != ""
			}
		}
		t.Fatal("the rule's finding is gone")
		return false
	}
	if !quotesActor() {
		t.Fatal("the finding quotes nothing to begin with")
	}
	position := fmt.Sprint(GetJSON[struct{ Events []event.Event }](s, "/api/events?q=type:redacted").Events[0].Position)
	Contains(t, s.Run(0, "redact", position, "--reason", "finishing"), "is erased from 1 delivery", "Cairn quoted")
	Contains(t, s.Run(0, "redact", position, "--reason", "finishing"), "was redacted already")
	if quotesActor() {
		t.Error("the finding still quotes the event")
	}
	s.Send(trailtest.Element("a", "secret", "rm -rf", "hunter2"))
	if strings.Contains(s.Get("/api/export"), "hunter2") {
		t.Error("the event came back")
	}
	Contains(t, s.Run(0, "retention"), "REDACTED", position, "a password", "it quoted event "+position)
	s.Run(0, "verify")
}

func TestRedactAsInALaterTrail(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	s.Start()
	s.Send(trailtest.Element("a", "1", "mysql", "-phunter2"))
	s.Run(0, "copy", "--to", "restored")
	position := fmt.Sprint(GetJSON[struct{ Events []event.Event }](s, "/api/events?q=mysql").Events[0].Position)
	Contains(t, s.Run(2, "redact", position), "--reason")
	s.Run(0, "redact", position, "--reason", "a password")
	s.Stop()

	restored := []string{"--data", "restored", "--key-file", s.Location().KeyPath(), "--pin-file", string(s.Location().Pin())}
	Contains(t, s.Run(0, append([]string{"redact", "--as-in", s.Location().Data}, restored...)...), "Event "+position+" is erased")
	if strings.Contains(s.Read("restored/cairn.db"), "hunter2") {
		t.Error("the restored trail still has the text")
	}
}

func TestRedactWithSplitRoles(t *testing.T) {
	t.Parallel()
	superuser := pgtest.Start(t).URL(t)
	role := func(name string) string { return as(t, superuser, "cairn_"+name, "cairn") }
	s := NewServer(t, role("writer"))
	pgtest.Psql(t, superuser, s.Run(0, "roles"))
	s.Run(0, "migrate", "--admin-database", role("admin"))
	s.Start()
	secret := trailtest.Element("a", "1", "mysql", "-phunter2")
	s.Send(secret)
	position := fmt.Sprint(GetJSON[struct{ Events []event.Event }](s, "/api/events?q=mysql").Events[0].Position)
	Contains(t, s.Run(2, "redact", position, "--reason", "a password"), "--admin-database")
	Contains(t, s.Run(0, "redact", position, "--reason", "a password", "--admin-database", role("admin")), "is erased", "write-ahead log")
	s.Send(secret, trailtest.Element("a", "2", "ls"))
	if count := s.Count("source:agents"); count != 2 {
		t.Errorf("there are %d events", count)
	}
	s.Run(0, "verify")
}
