package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/words"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

var must = trailtest.Must

func sourceOf(tr *trailtest.Trail) Source {
	return Source{Trail: tr.Reader, Events: tr.View(), Key: tr.Key(), Sign: tr.Writer.SignStatement}
}

func ask(q string) Request {
	parsed, err := query.Parse(q)
	if err != nil {
		panic(err)
	}
	return Request{Request: search.Request{Query: parsed}, Q: q, By: "pat", Warnings: words.Warnings(parsed.Warnings)}
}

func whole(q string) Request {
	r := ask(q)
	r.Deliveries = true
	return r
}

// unpacked is a bundle's members, for a test to change.
type unpacked map[string][]byte

func export(t testing.TB, s Source, r Request) unpacked {
	t.Helper()
	var out bytes.Buffer
	must(t, s.Write(t.Context(), &out, r))
	all, err := unzip(bytes.NewReader(out.Bytes()), int64(out.Len()))
	must(t, err)
	b := unpacked{}
	for name := range all {
		b[name], err = all.read(name, maxMember)
		must(t, err)
	}
	return b
}

func (b unpacked) with(name string, content []byte) unpacked {
	b = maps.Clone(b)
	b[name] = content
	if content == nil {
		delete(b, name)
	}
	return b
}

func (b unpacked) holds(text string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(b)), func(content []byte) bool { return bytes.Contains(content, []byte(text)) })
}

// zipped packs b uncompressed and backwards, under other names, and then the extra members.
func (b unpacked) zipped(rename func(string) string, extra ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(b))) {
		file, _ := archive.CreateHeader(&zip.FileHeader{Name: rename(name), Method: zip.Store})
		_, _ = file.Write(b[name])
	}
	for _, name := range extra {
		file, _ := archive.Create(name)
		_, _ = io.WriteString(file, "more")
	}
	_ = archive.Close()
	return out.Bytes()
}

func same(name string) string { return name }

// resigned is b as the key's holder could forge it.
func (b unpacked) resigned(t testing.TB, s Source, edit func(*Manifest)) unpacked {
	var m Manifest
	must(t, json.Unmarshal(b[manifestName], &m))
	for name := range m.Files {
		m.Files[name] = fileOf(b[name])
	}
	edit(&m)
	text, err := json.Marshal(m)
	must(t, err)
	signature, err := s.Sign(statementKind, text)
	must(t, err)
	return b.with(manifestName, text).with(signatureName, []byte(signature))
}

func verdictOn(t testing.TB, packed []byte, trust Trust) (*Report, error) {
	all, err := unzip(bytes.NewReader(packed), int64(len(packed)))
	return verdict(t.Context(), all, err, trust)
}

// expect wants the printed report to have each part. "OK:" or "FAILED:" is among them.
func expect(t testing.TB, packed []byte, trust Trust, parts ...string) {
	t.Helper()
	report, err := verdictOn(t, packed, trust)
	must(t, err)
	var printed strings.Builder
	must(t, report.Print(&printed))
	for _, part := range parts {
		if !strings.Contains(printed.String(), part) {
			t.Errorf("%q is not in:\n%s", part, &printed)
		}
	}
}

func (b unpacked) expect(t testing.TB, s Source, parts ...string) {
	t.Helper()
	expect(t, b.zipped(same), Trust{Key: s.Key}, parts...)
}
