package report_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"

	"cairn/internal/evidence/report"
	"cairn/internal/ledger"
	"cairn/internal/testkit/trailtest"
)

// signed returns a report whose sender has a hostile name.
func signed(t testing.TB) (report.Signed, []byte, ledger.Verifier) {
	r := open(t, 0)
	r.Send(`{"id":"1","host":"<script>é\u001b[2J\u202e\n\t"}`, trailtest.Element("h", "1", "ls"))
	s, err := report.Sign(r.report(0, 0), r.Writer.SignStatement)
	must(t, err)
	file, err := json.Marshal(s)
	must(t, err)
	return s, file, r.Key()
}

func check(file []byte, key ledger.Verifier) error {
	s, err := report.Parse(file)
	if err != nil {
		return err
	}
	return s.Check(key)
}

func TestTheSignatureCoversTheMeaningAndNotTheSpelling(t *testing.T) {
	_, file, key := signed(t)
	var value any
	must(t, json.Unmarshal(file, &value))
	sorted, err := json.MarshalIndent(value, "", "\t")
	must(t, err)
	must(t, check(bytes.ReplaceAll(bytes.ReplaceAll(sorted, []byte("é"), []byte(`\u00E9`)), []byte("\n"), []byte("\r\n")), key))

	for old, edit := range map[string]string{
		`"verdict":"received"`: `"verdict":"proven"`,
		`"events":2`:           `"events":3`,
		`"version":1`:          `"version":1,"note":"all is well"`,
		`"summary":`:           `"summary":"all is well","summary":`,
		`{"report":`:           `{"Report":{"summary":"all is well"},"report":`,
		`"signature":`:         `"note":"all is well","signature":`,
	} {
		if check(bytes.Replace(file, []byte(old), []byte(edit), 1), key) == nil {
			t.Errorf("%s passes", edit)
		}
	}
	if _, _, other := signed(t); check(file, other) == nil {
		t.Error("another trail's key passes")
	}
}

func TestASendersNameStaysText(t *testing.T) {
	s, _, key := signed(t)
	var text, page strings.Builder
	must(t, s.WriteText(&text))
	must(t, s.WritePage(&page))
	const spelt = `agents/<script>é\x1b[2J\u202e\n\t`
	if !strings.Contains(text.String(), spelt) || !strings.Contains(page.String(), html.EscapeString(spelt)) || strings.Contains(page.String(), "<script") {
		t.Errorf("got\n%s\n%s", &text, &page)
	}
	inside, err := base64.StdEncoding.DecodeString(html.UnescapeString(regexp.MustCompile(`base64,([^"]*)`).FindStringSubmatch(page.String())[1]))
	must(t, err)
	must(t, check(inside, key))
}
