package bundle

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	cosig "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
	"pgregory.net/rapid"

	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func sample(t testing.TB) (unpacked, Source) {
	tr := trailtest.OnSQLite(t)
	tr.Send(job(1), secret, job(2), job(3))
	s := sourceOf(tr)
	return export(t, s, whole("job")), s
}

func TestAnyChangeFails(t *testing.T) {
	b, s := sample(t)
	names := slices.Sorted(maps.Keys(b))
	for _, name := range names {
		b.with(name, nil).expect(t, s, "FAILED: "+name+" is missing")
		b.with(name, append(slices.Clone(b[name]), '\n')).expect(t, s, "FAILED:")
	}
	b.with(eventsName(2), []byte(secret)).expect(t, s, "FAILED:", "was added")
	rapid.Check(t, func(r *rapid.T) {
		name := rapid.SampledFrom(names).Draw(r, "name")
		content := slices.Clone(b[name])
		// The last digit of a signature has bits that base64 ignores.
		content[rapid.IntRange(0, len(content)-4).Draw(r, "at")] ^= rapid.ByteMin(1).Draw(r, "flip")
		if report, err := verdictOn(t, b.with(name, content).zipped(same), Trust{Key: s.Key}); err != nil || report.OK() {
			r.Fatalf("got %+v, %v", report, err)
		}
	})
}

func TestEvenTheKeyCannotPutAnUnprovenEventInABundle(t *testing.T) {
	b, s := sample(t)
	replaced := func(name, old, with string) unpacked {
		return b.with(name, bytes.Replace(b[name], []byte(old), []byte(with), 1))
	}
	lines := slices.Collect(bytes.Lines(b[proofsName(1)]))
	for want, forged := range map[string]unpacked{
		"position 2: the event does not match": replaced(eventsName(1), "job 2", "job 9"),
		"position 0: the event does not match": replaced(proofsName(1), `"auid":"1000"`, `"auid":"1001"`),
		"the delivery of position 0":           replaced(deliveriesName(1), "hunter2", "hunter3"),
		"bytes that no proof covers":           b.with(eventsName(1), append(slices.Clone(b[eventsName(1)]), secret...)),
		"out of order":                         b.with(proofsName(1), slices.Concat(lines[0], lines[0])),
		"not signed by the key":                replaced(checkpointName(0), "\n4\n", "\n5\n"),
	} {
		forged.resigned(t, s, func(*Manifest) {}).expect(t, s, "FAILED:", want)
	}
	newer := b.resigned(t, s, func(m *Manifest) { m.Version++ })
	if _, err := verdictOn(t, newer.zipped(same), Trust{Key: s.Key}); err == nil || !strings.Contains(err.Error(), "use a newer Cairn") {
		t.Errorf("got %v", err)
	}
}

func TestABundleMayBePackedAgain(t *testing.T) {
	b, s := sample(t)
	trust := Trust{Key: s.Key}
	under := func(name string) string { return "case 7/" + name }
	expect(t, b.zipped(same, "events/", ".DS_Store"), trust, "OK:")
	expect(t, b.zipped(under, "case 7/", "__MACOSX/", "__MACOSX/case 7/._README.txt"), trust, "OK:")
	expect(t, b.zipped(func(name string) string { return strings.ReplaceAll("./"+name, "/", `\`) }), trust, "OK:")

	expect(t, b.zipped(under, "more.txt"), trust, "FAILED:")
	expect(t, b.zipped(same, "__MACOSX/events.txt"), trust, "FAILED:", "was added")
	expect(t, b.zipped(same, eventsName(1)), trust, "FAILED:", "there twice")
	expect(t, b.zipped(same, `events\000001.txt`), trust, "FAILED:", "there twice")
	expect(t, b.zipped(same)[:2000], trust, "FAILED:", "not a whole zip")

	dir := t.TempDir()
	for name, content := range b {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, content, 0o600))
	}
	if report, err := Verify(t.Context(), dir, trust); err != nil || !report.OK() {
		t.Errorf("as a folder: got %+v, %v", report, err)
	}
}

func TestABombIsNotUnpacked(t *testing.T) {
	b, s := sample(t)
	for _, bomb := range []string{signatureName, manifestName, eventsName(1)} {
		var out bytes.Buffer
		archive := newZip(&out)
		for name, content := range b.with(bomb, make([]byte, maxManifest+1)) {
			file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate})
			must(t, err)
			_, err = file.Write(content)
			must(t, err)
		}
		must(t, archive.Close())
		expect(t, out.Bytes(), Trust{Key: s.Key}, "FAILED: "+bomb+" has changed: it holds over")
	}
}

// newWitness returns a key, and a function that has it cosign the trail's head.
func newWitness(t *testing.T, tr *trailtest.Trail) (ledger.Witness, func(context.Context)) {
	private, public, err := note.GenerateKey(rand.Reader, "witness.example")
	must(t, err)
	signer, err := cosig.NewSignerForCosignatureV1(private)
	must(t, err)
	w, err := ledger.ParseWitness(public)
	must(t, err)
	return w, func(ctx context.Context) {
		head, err := tr.Reader.Head(ctx)
		must(t, err)
		text, _, _ := strings.Cut(head.Note, "\n—")
		signed, err := note.Sign(&note.Note{Text: text}, signer)
		must(t, err)
		c, err := w.Open(string(signed))
		must(t, err)
		must(t, tr.Writer.Amend(ctx, func(ctx context.Context, tx *store.Tx, _ writer.Moment) error { return tx.PutCosignature(ctx, w, c) }))
	}
}

func TestAWitnessMustCoverEveryEvent(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		s := sourceOf(tr)
		w, cosign := newWitness(t, tr)
		other, _ := newWitness(t, tr)
		trust := Trust{s.Key, []ledger.Witness{w}}
		tr.Send(job(1))
		expect(t, export(t, s, ask("nothing")).zipped(same), trust, "FAILED:", "has cosigned no checkpoint")
		cosign(t.Context())
		tr.Advance(24 * time.Hour)
		tr.Send(job(2))
		cosign(t.Context())
		tr.Send(job(3))

		for q, size := range map[string]int64{"id:1": 1, "id:1 OR id:2": 2, "nothing": 1} {
			report, err := verdictOn(t, export(t, s, ask(q)).zipped(same), trust)
			must(t, err)
			if !report.OK() || len(report.Witnessed) != 1 || report.Witnessed[0].Size != size {
				t.Errorf("%s: got %+v, want the earliest that covers it", q, report)
			}
		}
		expect(t, export(t, s, ask("job")).zipped(same), trust, "FAILED:", "had not seen the events from position 2 on")

		s.Cosign = func(ctx context.Context) { cosign(ctx); tr.Send(job(4)) }
		b := export(t, s, ask("job"))
		expect(t, b.zipped(same), trust, "OK: 3 events", "the witness witness.example+")
		expect(t, b.zipped(same), Trust{s.Key, []ledger.Witness{w, other}}, "FAILED:", "has cosigned no checkpoint")
		forked := b.resigned(t, s, func(m *Manifest) { m.Epochs[0].Cosignatures[0].Hashes[0][0]++ })
		expect(t, forked.zipped(same), trust, "FAILED:", "cosigned another history")
	})
}

// FuzzVerify signs each input, since nothing unsigned gets as far as a parser.
func FuzzVerify(f *testing.F) {
	b, s := sample(f)
	f.Add(b[proofsName(1)], b[eventsName(1)])
	f.Add([]byte(`{"position":0,"redaction":{"bytes":{"offset":-1,"length":9223372036854775807}}}`), []byte("\n"))
	f.Fuzz(func(t *testing.T, proofs, events []byte) {
		forged := b.with(proofsName(1), proofs).with(eventsName(1), events).resigned(t, s, func(*Manifest) {})
		if report, err := verdictOn(t, forged.zipped(same), Trust{Key: s.Key}); err != nil || report.OK() && !bytes.Equal(events, b[eventsName(1)]) {
			t.Errorf("got %+v, %v", report, err)
		}
		if report, _ := verdictOn(t, proofs, Trust{Key: s.Key}); report.OK() && report.Manifest != nil {
			t.Error("it passed as a zip")
		}
	})
}

// A manifest's query is a record of what was asked. An older Cairn may have read it otherwise.
func TestAQueryThatIsNowRefusedOrReadOtherwiseStillVerifies(t *testing.T) {
	b, s := sample(t)
	for _, q := range []string{"outcome:failed or actor:a", "uid:>5", `exe:~"("`} {
		b.resigned(t, s, func(m *Manifest) { m.Question.Q = q }).expect(t, s)
	}
}
