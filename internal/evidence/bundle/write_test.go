package bundle

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

var secret = trailtest.Element("a", "s", "mysql -phunter2")

func job(n int) string { return trailtest.Jobs("a", n, n)[0] }

func TestABundleShowsTheMatchesAndNothingElse(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		odd := "{\"id\":\"odd\",\r\n\"host\":\"a\",\"event\":{\"process\":{\"args\":[\"job \xff\\u0000<\u202e\"]}}}"
		tr.Send(job(1), secret, odd)
		s := sourceOf(tr)
		b := export(t, s, ask("job"))
		b.expect(t, s, "OK: 2 events match", "query: job", "for pat")
		if got := string(b[eventsName(1)]); got != job(1)+"\n"+odd+"\n" || b.holds("hunter2") || b.holds("nonce") {
			t.Errorf("got %q", b)
		}

		b = export(t, s, whole("job"))
		b.expect(t, s, "OK: 2 events match", "1 delivery matches")
		if got := b[deliveriesName(1)]; string(got) != string(trailtest.Array(job(1), secret, odd))+"\n" {
			t.Errorf("got %q", got)
		}
		export(t, s, ask("hots:a")).expect(t, s, "OK:", "is empty", "WARNING: ", "hots")
	})
}

func TestManyEventsGoInParts(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	for n := 0; n < 9000; n += 3000 {
		tr.Send(trailtest.Jobs("a", n+1, n+3000)...)
	}
	s := sourceOf(tr)
	b := export(t, s, whole("source:agents"))
	b.expect(t, s, "OK: 9000 events match", "3 deliveries match")
	if b[eventsName(3)] == nil {
		t.Fatal("it has under three parts")
	}
	b.with(eventsName(2), nil).with(proofsName(2), nil).with(deliveriesName(2), nil).expect(t, s, "FAILED:", "is missing")
}

func TestEventsThatArriveMeanwhileAreLeftOut(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(job(1))
	s := sourceOf(tr)
	s.Cosign = func(context.Context) { tr.Send(job(2)) }
	export(t, s, ask("job")).expect(t, s, "OK: 1 event matches", "positions before 1", "at size 2")
}

func TestARedactionIsShownAndLeaksNothing(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(job(1), secret)
		tr.Send(job(2))
		erased := tr.Events("hunter2")[0]
		_, d, err := tr.Reader.Bytes(t.Context(), &erased)
		must(t, err)
		_, err = tr.Redact(t.Context(), redact.Request{Position: 1, By: "sam", Reason: "a password"})
		must(t, err)
		tr.Send(secret, job(3))

		s := sourceOf(tr)
		b := export(t, s, whole("source:agents"))
		b.expect(t, s, "OK: 3 events match", "position 1 was redacted by sam", "2 deliveries match", "1 delivery had a copy", "1 delivery was rewritten")
		for _, leak := range []string{"hunter2", fmt.Sprintf("%x", erased.DedupeSum[:]), base64.StdEncoding.EncodeToString(d.Seal.Nonce)} {
			if b.holds(leak) {
				t.Errorf("it holds %s", leak)
			}
		}
		// One redaction cannot excuse another hole.
		proofs := bytes.Replace(b[proofsName(1)], []byte(`{"position":1,`), []byte(`{"position":2,`), 1)
		b.with(proofsName(1), proofs).resigned(t, s, func(*Manifest) {}).expect(t, s, "FAILED:", "is not its redaction")
	})
}

func TestAHeldMonthOutlivesTheRecordOfItsRedaction(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(job(1), secret, job(2))
		held := tr.NextMonth()
		_, err := tr.Redact(t.Context(), redact.Request{Position: 1, By: "sam", Reason: "a password"})
		must(t, err)
		_, err = retention.PlaceHold(t.Context(), tr.Writer, custody.Hold{From: held, To: held, Reason: "a lawsuit"})
		must(t, err)
		tr.NextMonth()
		tr.NextMonth()
		tr.Send(job(3))
		_, err = retention.Keeper{Policy: retention.Policy{DropAfter: 1}, Writer: tr.Owner(), Trail: tr.Reader}.Apply(t.Context())
		must(t, err)
		if len(tr.Events("type:redaction")) > 0 {
			t.Fatal("the record is still there")
		}
		s := sourceOf(tr)
		export(t, s, whole("source:agents")).expect(t, s, "OK: 3 events match", "1 delivery was rewritten", "1 matching row is left out, because they were redacted")

		tr.Tamper("update audit_event set type = 'redacted', span_length = 0 where position = 2")
		export(t, s, ask("source:agents")).expect(t, s, "OK: 2 events match", "leaves out the event at position 2, which is missing or damaged")
	})
}

func TestABundleLeavesAnEditedEventOutAndSaysSo(t *testing.T) {
	for _, edit := range []string{"actor = 'nobody'", "type = 'redacted', span_length = 0"} {
		tr := trailtest.OnSQLite(t)
		tr.Send(job(1), job(2))
		tr.Tamper("update audit_event set " + edit + " where position = 1")
		s := sourceOf(tr)
		export(t, s, ask("")).expect(t, s, "OK: 1 event matches", "leaves out the event at position 1, which is missing or damaged")
	}
}

func TestNoBundleVouchesForDamage(t *testing.T) {
	causes := []error{ledger.ErrNotIncluded, store.ErrNoIndex, store.ErrNoDelivery}
	for _, statement := range []string{
		"delete from delivery",
		"update delivery set headers = 'Cairn-Peer=elsewhere'",
		"update epoch set checkpoint = replace(checkpoint, '\n2\n', '\n1\n')",
	} {
		tr := trailtest.OnSQLite(t)
		tr.Send(job(1), job(2))
		tr.Tamper(statement)
		if err := sourceOf(tr).Write(t.Context(), io.Discard, whole("")); !slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) }) {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}

func TestTheNewestKeyProvesEveryEpoch(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(job(1))
		old := sourceOf(tr)
		tr.ReplaceKey()
		tr.Send(job(2))
		tr.NextMonth()
		tr.Send(job(3))
		s := sourceOf(tr)
		b := export(t, s, ask("job"))
		b.expect(t, s, "OK: 3 events match", "the signing key was replaced")
		b.expect(t, old, "FAILED:", "not signed by the key")

		// The break goes with its month.
		must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: tr.Findings(event.Open)[0].ID, By: "sam"}))
		tr.NextMonth()
		tr.NextMonth()
		tr.Send(job(4))
		_, err := retention.Keeper{Policy: retention.Policy{DropAfter: 1}, Writer: tr.Owner(), Trail: tr.Reader}.Apply(t.Context())
		must(t, err)
		if len(tr.Events("type:ledger_break")) > 0 {
			t.Fatal("the break is still there")
		}
		s = sourceOf(tr)
		export(t, s, ask("id:4")).expect(t, s, "OK: 1 event matches", "the signing key was replaced")
	})
}

func TestRowsThatNobodySignedAreNamedAndLeftOut(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(job(1))
	tr.Tamper("create temp table planted as select * from audit_event; update planted set position = 1; insert into audit_event select * from planted")
	tr.Send(job(2))
	s := sourceOf(tr)
	export(t, s, ask("job")).expect(t, s, "OK: 2 events match", "WARNING: the rows at positions 1 to 1 were not searched", "beyond its checkpoint")

	// Once the break is spoilt, only what follows it is proven.
	tr.Tamper("update audit_event set actor = 'nobody' where type = 'ledger_break'")
	export(t, s, ask("job")).expect(t, s, "OK: 1 event matches", "WARNING: 1 matching row is left out", "were not searched", "is damaged")
}

func Benchmark(b *testing.B) {
	const events = 100_000
	tr := trailtest.OnSQLite(b)
	for n := 0; n < events; n += 500 {
		tr.Send(trailtest.Jobs("a", n+1, n+500)...)
	}
	s, path := sourceOf(tr), filepath.Join(b.TempDir(), "bundle.zip")
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			file, err := os.Create(path)
			must(b, err)
			must(b, errors.Join(s.Write(b.Context(), file, ask("source:agents")), file.Close()))
		}
		info, err := os.Stat(path)
		must(b, err)
		b.ReportMetric(float64(info.Size())/events, "B/event")
		b.ReportMetric(float64(events*b.N)/b.Elapsed().Seconds(), "events/s")
	})
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			report, err := Verify(b.Context(), path, Trust{Key: s.Key})
			must(b, err)
			if !report.OK() {
				b.Fatal(report.Flaw)
			}
		}
		b.ReportMetric(float64(events*b.N)/b.Elapsed().Seconds(), "events/s")
	})
}
