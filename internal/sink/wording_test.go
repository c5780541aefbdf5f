package sink

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
)

const password = "hunter2"

// told returns what a slack and an email sink would each send for records.
func told(t *testing.T, tr *trailtest.Trail, quote bool, records ...search.Record) []string {
	t.Helper()
	rc := receive(t)
	n := newNotices(configure(t, "slack", rc.URL, fmt.Sprintf("q = %q\nquote = %v", password, quote)).ways[0], Options{Trail: tr.Reader})
	for _, r := range records {
		n.take(r)
	}
	n.lookUp(t.Context(), n.items)
	message, err := email{configure(t, "email", "smtp://127.0.0.1", addressed).ways[0]}.compose(n.notice())
	must(t, err)
	body, err := message.GetParts()[0].GetContent()
	must(t, err)
	must(t, n.send(t.Context()))
	return []string{rc.posts(t)[0].Text, fmt.Sprint(message.GetGenHeader("Subject"), string(body))}
}

func findingRecord(kind event.FindingKind, detail, evidence string) search.Record {
	bytes, _ := json.Marshal(event.Finding{Kind: kind, Detail: detail, Evidence: json.RawMessage(evidence)})
	return search.Record{Bytes: bytes, Event: &event.Event{
		Source: event.Own, Type: "finding.opened", ID: "7", Target: "somewhere", Text: string(kind) + " opened: " + detail,
	}}
}

func TestOnlyASinkThatQuotesIsToldWhatSendersWrote(t *testing.T) {
	t.Parallel()
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Element("db-01", "1", "mysql", "-p"+password))
	command := tr.Events("source:agents")[0]
	fired := fmt.Sprintf(`{"count":1,"latest":[{"position":%d}]}`, command.Position)

	// Any column but these may hold a secret, and so may one that is added later.
	everywhere := &event.Event{Position: 1000}
	for _, c := range event.Columns {
		*c.Field(everywhere) = password
	}
	everywhere.Source, everywhere.Sender, everywhere.Type, everywhere.Actor = "app", "web-01", "login", "pat"
	var storm []search.Record
	for range 2 * shown {
		storm = append(storm, search.Record{Event: &event.Event{Position: 1000, Source: "app"}})
	}

	for name, c := range map[string]struct {
		records []search.Record
		want    string
	}{
		"an event":        {[]search.Record{{Event: everywhere}}, "login by pat"},
		"a rule's event":  {[]search.Record{findingRecord(event.KindRule, "It matched.", fired)}, "It matched. On agents/db-01, " + command.Type},
		"a digest's link": {storm, "/events?clock=received"},
		"a rule's group": {
			[]search.Record{findingRecord(event.KindRule, "2 events with text:"+password, `{"latest":[{"position":1000,"group":"text:`+password+`"}]}`)},
			"Rule finding opened",
		},
		"a parser's error": {[]search.Record{findingRecord(event.KindUnreadable, "It stopped at "+password, `{}`)}, "/findings/7"},
		"a later kind":     {[]search.Record{findingRecord("novel", password, `{}`)}, "Novel finding opened"},
		"an admin's note": {
			[]search.Record{{Event: &event.Event{Position: 1000, Source: event.Own, Type: "sink.moved", Target: "siem", Actor: "pat", Text: password}}},
			"sink.moved of siem by pat",
		},
	} {
		for _, quote := range []bool{false, true} {
			for _, text := range told(t, tr, quote, c.records...) {
				contains(t, text, c.want)
				if strings.Contains(text, password) != quote {
					t.Errorf("%s, with quote = %v: %s", name, quote, text)
				}
			}
		}
	}
	for _, text := range told(t, tr, false, findingRecord(event.KindGap, "Number 4 did not arrive.", `{}`)) {
		contains(t, text, "Number 4 did not arrive.")
	}
}

func TestASummaryQuotesNoMoreThanANotice(t *testing.T) {
	t.Parallel()
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Element("twin", password, "one"), trailtest.Element("twin", password, "other"))
	s := start(t, tr, &Setup{})
	for _, quote := range []bool{false, true} {
		summary, err := s.summary(t.Context(), wording{trail: tr.Reader, quote: quote})
		must(t, err)
		text := fmt.Sprint(summary.items)
		contains(t, text, "Conflict finding still open agents/twin")
		if strings.Contains(text, password) != quote {
			t.Errorf("with quote = %v: %s", quote, text)
		}
	}
}

func TestAnEventIsToldAsItStandsWhenItsNoticeGoes(t *testing.T) {
	t.Parallel()
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Element("db-01", "1", "as stored"))
	taken := tr.Events("source:agents")[0]
	taken.Text = password
	for _, text := range told(t, tr, true, search.Record{Event: &taken}) {
		contains(t, text, ": as stored")
	}
}
