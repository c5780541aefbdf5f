package redact_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var must = trailtest.Must

// secret has the password as its text, and as its actor.
var secret = strings.Replace(trailtest.Element("a", "s", "mysql -phunter2"), `"auid":"1000"`, `"auid":"hunter2"`, 1)

func job(n int) string { return trailtest.Jobs("a", n, n)[0] }

func erase(t *testing.T, tr *trailtest.Trail, position int64) (redact.Result, error) {
	return tr.Redact(t.Context(), redact.Request{Position: position, By: "pat", Reason: "a password"})
}

func TestNoCopyIsLeftOrComesBack(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(job(1), secret, job(2), secret)
		tr.Send(job(3))
		tr.Send(secret, job(4)) // a retry, with more
		result, err := erase(t, tr, 1)
		must(t, err)
		if result.Deliveries != 2 || result.Record != 5 {
			t.Errorf("got %+v", result)
		}
		if r := tr.Send(secret, job(5)); r.Stored != 1 {
			t.Errorf("a redelivery gave %+v", r)
		}
		_, err = erase(t, tr, 2) // the same delivery again
		must(t, err)

		events := tr.Events("")
		must(t, tr.Reader.EachBytes(t.Context(), events, func(i int, raw []byte, d *store.Delivery, damage error) error {
			e := events[i]
			if strings.Contains(fmt.Sprintf("%+v %s", e, d.Body), "hunter2") || e.ID != "" && e.Source == "agents" && string(raw) != trailtest.Element("a", e.ID, e.Text) {
				t.Errorf("position %d is %+v in %s", e.Position, e, d.Body)
			}
			return damage
		}))
		if left := tr.Events(`type:redacted sender:a "redacted by pat"`); len(left) != 2 || len(tr.Findings(event.Open)) > 0 {
			t.Errorf("got %+v", events)
		}
		files, _ := filepath.Glob(tr.Location.SQLitePath() + "*")
		for _, file := range files {
			if content, _ := os.ReadFile(file); bytes.Contains(content, []byte("hunter2")) {
				t.Errorf("%s still has it", file)
			}
		}
		var printed strings.Builder
		report := tr.Verify()
		must(t, report.Print(&printed))
		if !report.OK() || len(report.Custody.Redactions) != 2 {
			t.Error(&printed)
		}
	})
}

func TestARedactionExcusesNothingElse(t *testing.T) {
	for name, edit := range map[string]string{
		"the row that is left": "update audit_event set sender = 'b' where position = 1",
		"its deletion":         "delete from audit_event where position = 1",
		"a neighbour":          "update audit_event set type = 'redacted', span_length = 0, text = '' where position = 0",
		"the delivery":         "update delivery set headers = 'a=b' where position = 0",
		"the record":           "delete from audit_event where position = 2",
	} {
		t.Run(name, func(t *testing.T) {
			tr := trailtest.OnSQLite(t)
			tr.Send(job(1), secret)
			_, err := erase(t, tr, 1)
			must(t, err)
			tr.Tamper(edit)
			if len(tr.Verify().Damage) == 0 {
				t.Error("it verifies")
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(job(1), job(2))
		tr.Send(job(3), trailtest.Element("a", "3", "a conflict"))
		tr.Send(job(4))
		_, err := erase(t, tr, 0)
		must(t, err)
		tr.Tamper("update audit_event set text = 'edited' where position = 1")
		tr.Tamper("update delivery set headers = 'a=b' where position = 2")
		refused := func(position int64, want string) {
			t.Helper()
			if _, err := erase(t, tr, position); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("position %d: got %v, want %s", position, err, want)
			}
		}
		for position, want := range map[int64]string{1: "does not match", 2: "would hide that", 4: "finding.opened", 6: "of type redaction", 99: "no event"} {
			refused(position, want)
		}
		_, err = retention.PlaceHold(t.Context(), tr.Writer, custody.Hold{From: 202001, Reason: "a lawsuit"})
		must(t, err)
		refused(5, "a lawsuit")
	})
}

func TestVerifyRaisesNoAlarmBesideRedactions(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("a", 1, 2000)...)
		var erasing sync.WaitGroup
		defer erasing.Wait()
		done := make(chan struct{})
		erasing.Go(func() {
			defer close(done)
			for position := range int64(8) {
				if _, err := erase(t, tr, 1999-position); err != nil {
					t.Error(err)
				}
			}
		})
		for running := true; running; tr.MustVerify() {
			select {
			case <-done:
				running = false
			default:
			}
		}
	})
}
