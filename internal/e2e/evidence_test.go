package e2e

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

// export saves a bundle as b.zip.
func (s *Server) export(args ...string) {
	s.t.Helper()
	s.Env = append(s.Env, "CAIRN_TOKEN="+readToken)
	s.Run(0, append([]string{"export", "--server", s.URL, "--format", "bundle", "-o", "b.zip"}, args...)...)
}

func TestABundleIsCheckedOffline(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		s.Start().Send(trailtest.Jobs("a", 1, 3)...)
		key := s.Get("/api/key")
		s.export("id:2", "--from", "2026-01-01", "--deliveries")
		s.Want(400, "/api/export?format=csv&deliveries=true", readToken, nil)
		s.Want(400, "/api/export?format=bundle&deliveries=perhaps", readToken, nil)
		Await(t, "the record of the export", func() bool {
			return strings.Contains(s.Get("/api/count?q="+url.QueryEscape("source:cairn json.deliveries:true")), `"count":1`)
		})
		s.Stop()

		Contains(t, s.Run(0, "verify", "bundle", "b.zip", "--key", key),
			"query: id:2, occurred from 2026-01-01T00:00:00.000000Z", "1 delivery matches", "OK: 1 event matches")
		Contains(t, s.Run(1, "verify", "bundle", "b.zip", "--key", key, "--witness", key), "has cosigned no checkpoint")
		Contains(t, s.Run(1, "verify", "bundle", filepath.Join("cairn-data", "ledger.pin"), "--key", key), "not a whole zip")
		s.Run(2, "verify", "bundle", "absent.zip", "--key", key)
		s.Run(2, "verify", "bundle", "b.zip", "--key", "nonsense")
		s.Run(2, "verify", "bundle", "b.zip")

		// Its checkpoint can be held against the trail later.
		archive, err := zip.OpenReader(filepath.Join(s.Dir, "b.zip"))
		must(t, err)
		defer archive.Close()
		checkpoint, err := fs.ReadFile(archive, "checkpoints/0.txt")
		must(t, err)
		s.Write("kept", string(checkpoint))
		s.Run(0, "verify", "--checkpoint", "kept")
	})
}

// expectRestored follows docs/guides/backup.md, after a restore that lost the jobs 4 and 5.
// Of the events after the first start, the pin covered those up to number lastPinned.
func expectRestored(t *testing.T, s *Server, lastPinned int) {
	lost := fmt.Sprintf("Positions %d to %d were signed", atStart+3, atStart+lastPinned)
	s.Start()
	var answer struct {
		Findings []struct{ ID, Kind, Detail string }
	}
	must(t, json.Unmarshal([]byte(s.Get("/api/findings")), &answer))
	Contains(t, s.Run(1, "verify"), "LEDGER BREAK", lost+", and are lost")
	s.Send(trailtest.Jobs("a", 1, 5)...)
	Contains(t, s.Get("/api/count?q=source:agents"), `"count":5`)
	for _, f := range answer.Findings {
		s.Want(204, fmt.Sprintf("/api/findings/%s/acknowledge", f.ID), adminToken, []byte(`{"note":"restored"}`))
	}
	Contains(t, s.Run(0, "verify"), "ledger break, acknowledged")
	s.export("source:agents")
	Contains(t, s.Run(0, "verify", "bundle", "b.zip", "--key", s.Get("/api/key")), "OK: 5 events match", lost)
}

func TestBackUpAndRestore(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		s.Start().Send(trailtest.Jobs("a", 1, 3)...)
		Contains(t, s.Run(0, "copy", "--to", "backup"), verified(3), "no signing key")
		Contains(t, s.Run(2, "copy", "--to", "backup"), "holds a trail already")
		s.Send(trailtest.Jobs("a", 4, 5)...)
		s.Stop()

		key, onPostgres, to := s.Run(0, "ledger", "key"), s.Database != "", "cairn-data"
		s.Database = ""
		if onPostgres {
			to = pgtest.URL(t)
		} else {
			must(t, os.Remove(s.Location().SQLitePath()))
		}
		Contains(t, s.Run(2, "copy", "--data", "backup", "--to", to), "give the verifier key with --key")
		s.Run(0, "copy", "--data", "backup", "--key", key, "--to", to)
		if onPostgres {
			s.Database = to
		}
		expectRestored(t, s, 5) // the stop came after job 5
	})
}

func TestRestoreFromPgDump(t *testing.T) {
	t.Parallel()
	s := NewServer(t, pgtest.Direct(t))
	s.Start().Send(trailtest.Jobs("a", 1, 3)...)
	s.Postgres("pg_dump", "--format=custom", "--file=cairn.dump", s.Database)
	s.Send(trailtest.Jobs("a", 4, 5)...)
	// The pin is lost too, and a checkpoint from elsewhere takes its place.
	kept := s.Get("/api/checkpoint")
	s.Stop()
	s.Write("cairn-data/ledger.pin", strings.ReplaceAll(kept, "\n", "\r\n")+"— witness.example AAAAAAAAAAAA\r\n")
	s.Database = pgtest.Direct(t)
	s.Postgres("pg_restore", "--single-transaction", "--dbname", s.Database, "cairn.dump")
	expectRestored(t, s, 4)
}

func TestMoveToPostgreSQL(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	s.Start().Send(trailtest.Jobs("a", 1, 3)...)
	s.Write("kept", s.Get("/api/checkpoint"))
	s.Stop()
	to := pgtest.URL(t)
	Contains(t, s.Run(0, "copy", "--to", to), "To move to it")
	s.Database = to
	s.Start().Send(trailtest.Jobs("a", 3, 4)...)
	Contains(t, s.Get("/api/count?q=source:agents"), `"count":4`)
	Contains(t, s.Get("/api/findings"), `"findings":[]`)
	s.Run(0, "verify", "--checkpoint", "kept")
}
