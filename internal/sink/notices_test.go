package sink

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/words"
)

// contradict opens a conflict on each host.
func contradict(tr *trailtest.Trail, hosts ...string) {
	var elements []string
	for _, host := range hosts {
		elements = append(elements, trailtest.Element(host, "1", "one"), trailtest.Element(host, "1", "other"))
	}
	tr.Send(elements...)
}

func TestAStormBecomesADigest(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		contradict(tr, "before")
		rc := receive(t)
		setup := configure(t, "slack", rc.URL, `digest = "1h"`, `summary = "off"`)
		s := start(t, tr, setup)
		for i := range burst {
			contradict(tr, fmt.Sprint("host-", i))
			s.awaitCaughtUp()
		}
		first := tr.Findings(event.Open)[burst-1]
		contains(t, rc.posts(t)[0].Text, fmt.Sprintf("<https://cairn.example/findings/%d|Conflict finding opened> on `agents/host-0`", first.ID), words.Advice(first.Kind))

		var fleet []string
		for i := range 2500 {
			fleet = append(fleet, fmt.Sprint("fleet-", i))
		}
		contradict(tr, fleet...)
		heldUntil := func() event.Time {
			rows, err := tr.Reader.Sinks(t.Context())
			must(t, err)
			return rows["out"].HeldUntil
		}
		before := heldUntil()
		await(t, "two visits to the row", func() bool { return heldUntil().Sub(before) > 2*s.pace.sync })
		if status := s.status(); len(rc.posts(t)) != burst || status.Status != healthy || status.Lag == 0 {
			t.Fatalf("%d messages were sent, and the status is %+v", len(rc.posts(t)), status)
		}

		// What was held back outlives the process.
		s.stop()
		start(t, tr, setup).awaitCaughtUp()
		if posts := rc.posts(t); len(posts) != burst+1 {
			t.Fatalf("%d messages were sent", len(posts))
		}
		contains(t, rc.posts(t)[burst].Text, "Cairn: 2500 changes to findings\n", "agents/fleet-9`", "|2490 more are not shown. In all>: `2500 conflict opened`")
	})
}

// hostile is text that tries each way of being more than text.
const hostile = "<!channel> <@U1> @here @all `x` ``` [a](https://b.example) &lt;\r\nBcc: thief@example.com\r\n.\r\n\u202e"

func TestEventTextCannotMentionAnyoneOrDrownTheRest(t *testing.T) {
	rc := receive(t)
	w := configure(t, "slack", rc.URL).ways[0]
	n := newNotices(w, Options{Trail: trailtest.OnSQLite(t).Reader, PublicURL: "https://cairn.example"})
	n.quote = true
	for i := range 1000 {
		n.take(search.Record{Event: &event.Event{Source: "s", Sender: fmt.Sprint(max(i-500, 0), hostile), Type: hostile, Actor: hostile, Text: strings.Repeat(hostile, 100)}})
		if i == 400 {
			n.take(search.Record{Event: &event.Event{Source: event.Own, Type: "finding.opened", ID: "7", Target: "vault", Text: "ledger_break opened: It went back."}})
		}
	}
	must(t, n.send(t.Context()))
	text := rc.posts(t)[0].Text
	contains(t, text, "<https://cairn.example/findings/7|Ledger break finding opened> on `vault`: `It went back.`")
	line := regexp.MustCompile("^<https://cairn.example/[^<>|]*\\|[\\w .]+>(( on|:) `[^`<>\r\u202e]*`)+$")
	for _, l := range strings.Split(text, "\n")[1:] {
		if !line.MatchString(l) || regexp.MustCompile(`@\w`).MatchString(l) {
			t.Errorf("this line is not safe: %q", l)
		}
	}
	if utf8.RuneCountInString(text) > 16_383 {
		t.Errorf("it has %d characters", utf8.RuneCountInString(text))
	}
}

func TestOneSummaryADayCarriesTheCheckpoint(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		contradict(tr, "twin")
		rc := receive(t)
		at := fmt.Sprintf("summary = %q", time.Now().UTC().Add(12*time.Hour).Format("15:04"))
		both := []instance{start(t, tr, configure(t, "slack", rc.URL, at)), start(t, tr.Join(), configure(t, "slack", rc.URL, at))}
		both[0].awaitCaughtUp()
		tr.Advance(13 * time.Hour)
		await(t, "the summary to be recorded", func() bool {
			rows, err := tr.Reader.Sinks(t.Context())
			return err == nil && rows["out"].SummarisedAt.Std().After(time.Now().Add(time.Hour))
		})
		both[0].stop()
		both[1].stop()
		head, err := tr.Reader.Head(t.Context())
		must(t, err)
		if posts := rc.posts(t); len(posts) != 1 {
			t.Fatalf("it sent %+v", posts)
		}
		contains(t, rc.posts(t)[0].Text, "with 1 open finding", "is DAMAGED", "2 events arrived", "still open> on `agents/twin`", "```\n"+head.Note+"```")
	})
}

func TestSummaryDue(t *testing.T) {
	at := func(s string) event.Time { return event.ParseTime("2026-01-" + s + ":00Z") }
	for _, c := range []struct {
		last, now string
		want      bool
	}{{"05T08:00", "06T07:59", false}, {"05T08:00", "06T08:00", true}, {"05T07:59", "05T08:00", true}, {"01T09:00", "06T03:00", true}, {"07T09:00", "06T09:00", false}} {
		if got := summaryDue(8*time.Hour, at(c.last), at(c.now)); got != c.want || summaryDue(config.Off, at(c.last), at(c.now)) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
