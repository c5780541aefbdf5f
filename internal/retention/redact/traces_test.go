package redact_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/source/corvo"
	"cairn/internal/store"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
	"cairn/internal/writer"
)

func eraser(tr *trailtest.Trail) redact.Eraser {
	return redact.Eraser{Writer: tr.Owner(), Trail: tr.Reader}
}

func requestsFor(events []event.Event) (requests []redact.Request) {
	for _, e := range events {
		requests = append(requests, redact.Request{Position: e.Position, By: "pat", Reason: "a password"})
	}
	return requests
}

func eraseMatches(t *testing.T, tr *trailtest.Trail, q string) redact.Outcome {
	t.Helper()
	outcome, err := eraser(tr).Erase(t.Context(), requestsFor(tr.Events(q)))
	must(t, err)
	if len(outcome.Results) == 0 {
		t.Fatalf("nothing matches %s", q)
	}
	return outcome
}

func acknowledgeAll(t *testing.T, tr *trailtest.Trail) {
	for _, f := range tr.Findings(event.Open) {
		must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: f.ID, By: "pat", Note: "seen"}))
	}
}

// filesWith names the database's own files that hold text. PostgreSQL reads its files for us.
func filesWith(t *testing.T, tr *trailtest.Trail, text string) (names []string) {
	t.Helper()
	if tr.Location.Database == "" {
		paths, err := filepath.Glob(tr.Location.SQLitePath() + "*")
		must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			must(t, err)
			if bytes.Contains(content, []byte(text)) {
				names = append(names, filepath.Base(path))
			}
		}
		return names
	}
	tr.Tamper("checkpoint")
	// The planner's old samples are in a catalogue, which Cairn does not rewrite.
	rows, err := tr.Store.DB.QueryContext(t.Context(), `
		select coalesce(c.relname, file)
		from (select 'base/' || oid as folder from pg_database where datname = current_database()) d
			cross join pg_ls_dir(folder) file left join pg_class c on pg_relation_filenode(c.oid)::text = file
		where position($1::bytea in pg_read_binary_file(folder || '/' || file, 0, 1000000000, true)) > 0
			and coalesce(c.relname, '') not in ('pg_statistic', 'pg_toast_2619')`, []byte(text))
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		var name string
		must(t, rows.Scan(&name))
		names = append(names, name)
	}
	must(t, rows.Err())
	return names
}

// wantGone looks through the bodies, which are compressed in the files, and through the files.
func wantGone(t *testing.T, tr *trailtest.Trail, text string) {
	t.Helper()
	events := tr.Events("")
	must(t, tr.Reader.EachBytes(t.Context(), events, func(i int, _ []byte, d *store.Delivery, damage error) error {
		if strings.Contains(fmt.Sprintf("%+v %s %s", events[i], d.Headers, d.Body), text) {
			t.Errorf("position %d still has %s: %s", events[i].Position, text, d.Body)
		}
		return damage
	}))
	if names := filesWith(t, tr, text); names != nil {
		t.Errorf("%s is still in %q", text, names)
	}
	tr.MustVerify()
}

// countingScrubs counts what takes time in proportion to the database.
type countingScrubs struct {
	store.Backend
	n *int
}

func (c countingScrubs) Scrub(ctx context.Context, db *sql.DB, erase func() (store.Erased, error)) error {
	*c.n++
	return c.Backend.Scrub(ctx, db, erase)
}

func TestManyEventsLeaveTheDatabasesFilesInOneScrub(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		scrubs := 0
		tr.Wrap = func(b store.Backend) store.Backend { return countingScrubs{b, &scrubs} }
		tr.Location.JSONB = tr.Location.Database != ""
		tr.Start()
		if tr.Location.Database == "" {
			tr.Tamper("pragma secure_delete = off") // as the rows of format 1 were written
		}
		// Scattered values make index pages split, which leaves stale copies behind.
		random := rand.New(rand.NewPCG(1, 2))
		for batch := range 6 {
			var elements []string
			for n := range 200 {
				word := []string{"hunter2", "harmless"}[n%2]
				element := trailtest.Element("a", fmt.Sprint(batch, "-", n), word)
				elements = append(elements, strings.Replace(element, "1000", fmt.Sprintf("%x%s", random.Uint64(), word), 1))
			}
			tr.Send(elements...)
		}
		// Each planner keeps samples of values.
		tr.Tamper("analyze")
		if filesWith(t, tr, "hunter2") == nil {
			t.Fatal("the search of the files finds nothing even before")
		}
		if outcome := eraseMatches(t, tr, "hunter2"); len(outcome.Results) != 600 || scrubs != 1 {
			t.Errorf("%d events took %d scrubs", len(outcome.Results), scrubs)
		}
		wantGone(t, tr, "hunter2")
		if tr.Location.Database != "" {
			var samples int
			must(t, tr.Store.DB.QueryRow("select count(*) from pg_stats s where s::text like '%hunter2%'").Scan(&samples))
			if samples > 0 {
				t.Errorf("%d columns have it among their statistics", samples)
			}
		}
	})
}

func TestARedactionThatAReaderHoldsUpSaysSoAndCanBeFinished(t *testing.T) {
	for name, l := range map[string]func() trail.Location{
		"sqlite":   func() trail.Location { return trail.Location{Data: t.TempDir()} },
		"postgres": func() trail.Location { return trail.Location{Data: t.TempDir(), Database: pgtest.Direct(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			tr := trailtest.Open(t, l())
			tr.Send(job(1), secret)
			other, err := tr.Location.OpenAppender(t.Context())
			must(t, err)
			defer other.Close()
			reading, err := other.DB.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
			must(t, err)
			must(t, reading.QueryRow("select count(*) from audit_event").Scan(new(int)))

			tr.Wrap = func(b store.Backend) store.Backend { return impatient{b} }
			tr.Start()
			requests := requestsFor(tr.Events("hunter2"))
			outcome, err := eraser(tr).Erase(t.Context(), requests)
			if !errors.Is(err, store.ErrUnscrubbed) || len(outcome.Results) != 1 || filesWith(t, tr, "hunter2") == nil {
				t.Fatalf("got %+v, %v", outcome, err)
			}

			must(t, reading.Rollback())
			tr.Wrap = nil
			tr.Start()
			outcome, err = eraser(tr).Erase(t.Context(), requests)
			must(t, err)
			if outcome.Results[0].Earlier == nil || len(tr.Events("type:redaction")) != 1 {
				t.Errorf("got %+v", outcome)
			}
			wantGone(t, tr, "hunter2")
		})
	}
}

// impatient gives a scrub a second, in place of its half a minute.
type impatient struct{ store.Backend }

func (b impatient) Scrub(ctx context.Context, db *sql.DB, erase func() (store.Erased, error)) error {
	erased, err := erase()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return b.Backend.Scrub(ctx, db, func() (store.Erased, error) { return erased, err })
}

func TestNothingLeftConfirmsARightGuess(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	send := func(elements ...string) {
		body := trailtest.Array(elements...)
		headers := url.Values{"Signature": {fmt.Sprintf("%x", sha256.Sum256(body))}, event.HeaderPeer: {"192.0.2.1"}}
		tr.Submit(tr.Prepare(corvo.Kind{}, &event.Delivery{Source: "agents", Kind: "corvo", Via: event.ViaHTTP, Headers: headers, Body: body}))
	}
	send(job(1), secret, job(2))
	send(secret, job(3))
	was := tr.Events("hunter2")[0]
	var clues []string
	for _, e := range tr.Events("") {
		_, d, err := tr.Reader.Bytes(t.Context(), &e)
		must(t, err)
		headers, _ := url.ParseQuery(d.Headers)
		clues = append(clues, string(d.Seal.Nonce), headers.Get("Signature"))
		if e.Position == was.Position {
			salt := d.Seal.Salt(e.Position)
			clues = append(clues, string(salt[:]), string(e.DedupeKey[8:]), string(e.DedupeSum[:]))
		}
	}
	eraseMatches(t, tr, "hunter2")
	send(job(4), secret)
	clues = append(clues, fmt.Sprintf("%x", sha256.Sum256(trailtest.Array(job(4), secret))))
	for i, clue := range clues {
		if names := filesWith(t, tr, clue); names != nil {
			t.Errorf("clue %d is in %q", i, names)
		}
	}
	for _, e := range tr.Events("job") {
		proof, err := search.Prove(t.Context(), tr.Reader, &e)
		must(t, err)
		must(t, ledger.CheckInclusion(proof, tr.Bytes(e), tr.Key()))
		if _, d, _ := tr.Reader.Bytes(t.Context(), &e); !strings.Contains(d.Headers, "192.0.2.1") {
			t.Errorf("position %d has lost its peer: %s", e.Position, d.Headers)
		}
	}
	tr.MustVerify()
}

func TestRowsFromBeforeARedactionCannotBePutBack(t *testing.T) {
	for _, tables := range [][]string{{"delivery"}, {"audit_event"}, {"delivery", "audit_event"}} {
		for _, earlier := range []int{0, 1} {
			t.Run(fmt.Sprint(tables, earlier), func(t *testing.T) {
				tr := trailtest.OnSQLite(t)
				tr.Send(job(1), secret, job(2))
				if earlier > 0 {
					eraseMatches(t, tr, "source:agents id:1")
				}
				for _, table := range tables {
					tr.Tamper("create table scratch_" + table + " as select * from " + table + " where position < 3")
				}
				eraseMatches(t, tr, "hunter2")
				for _, table := range tables {
					tr.Tamper("insert or replace into " + table + " select * from scratch_" + table)
				}
				hit := func(d event.Damage) bool { return d.First <= 1 && 1 <= d.Last }
				if report := tr.Verify(); !slices.ContainsFunc(report.Damage, hit) {
					t.Errorf("got %q", report.Failures())
				}
			})
		}
	}
}
