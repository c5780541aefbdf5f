package syslog

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cairn/internal/event"
)

// headers gives a message, and its sender, type, time and text.
var headers = [][2]string{
	{"<86>1 2026-01-05T10:00:00Z h1 app 7 ID47 - hello", "h1|app|2026-01-05T10:00:00Z|hello"},
	{"<86>1 2026-01-05T11:00:02.123456789+01:00 h1 app - - - too precise\n", "h1|app|2026-01-05T10:00:02.123456Z|too precise"},
	{"<86>1 - - - - - - \uFEFFcafé\nau lait", "192.0.2.1||" + now + "|café\nau lait"},
	{`<86>1 - h1 app - - [a@1 dir="c:\x" q="\"] \\"][b] text`, "h1|app|" + now + "|text"},
	{`<86>1 - h1 app - - [a@1 b="c"]`, "h1|app|" + now + `|[a@1 b="c"]`},
	{"<86>1 - h\xff1 " + strings.Repeat("a", 60) + " - - - x", "h\uFFFD1|" + strings.Repeat("a", 60) + "|" + now + "|x"},
	{"<86>Jan  5 10:00:01 h1 app[7]: older form", "h1|app|2026-01-05T10:00:01Z|older form"},
	{"<86>JAN 05 10:00:01.25 2001:db8::1 postfix/smtpd: x", "2001:db8::1|postfix/smtpd|2026-01-05T10:00:01.25Z|x"},
	{"<86>Jan 5 10:00:01 app[7]: no host", "192.0.2.1|app|2026-01-05T10:00:01Z|no host"},
	{"<86>Jan  5 10:00:01 kernel: no host", "192.0.2.1|kernel|2026-01-05T10:00:01Z|no host"},
	{"<86>Jan  5 10:00:01 h1 no tag here", "h1||2026-01-05T10:00:01Z|no tag here"},
	{"<166>Mar 03 2024 10:00:01 fw : %ASA-6-1: x", "fw|ASA-6-1|2024-03-03T10:00:01Z|%ASA-6-1: x"},
	{"\uFEFFJan  5 10:00:01: --- last message repeated ---", "192.0.2.1||2026-01-05T10:00:01Z|--- last message repeated ---"},
	{"<86>2026-01-05T03:00:00.5-07:00 h1 app: x", "h1|app|2026-01-05T10:00:00.5Z|x"},
	{"2026-01-05T11:00:00+0100 h1 app[1]: x", "h1|app|2026-01-05T10:00:00Z|x"},
}

func TestHeaders(t *testing.T) {
	for _, c := range headers {
		e := read(t, record(now, c[0]), "")
		equal(t, c[0], strings.Join([]string{e.Sender, e.Type, moment(e), e.Text}, "|"), c[1])
	}
}

func TestWhatDoesNotParseIsItsOwnText(t *testing.T) {
	for _, message := range []string{
		"plain words", "<14>no header", "<999>Jan  5 10:00:01 h1 app: x", "<86>1 yesterday h1 app - - - x", "<86>1 - h1 app - -",
		`<86>1 - h1 app - - [a b="c] x`, "<86>1 - h1 app - - no data", "<86>Feb 30 10:00:01 h1 app: x", "<", "\x00\xff", " ",
	} {
		e := read(t, record(now, message), "")
		equal(t, message, []string{e.Sender, e.Type, moment(e), e.Text, e.Unreadable}, []string{"192.0.2.1", "", now, message, ""})
	}
}

func TestLocalTimes(t *testing.T) {
	for _, c := range []struct{ stamp, zone, readAt, want string }{
		{"Dec 31 23:59:58", "", "2027-01-01T00:00:03Z", "2026-12-31T23:59:58Z"},
		{"Jan  1 00:00:01", "", "2026-12-31T23:59:59Z", "2027-01-01T00:00:01Z"},
		{"Jan  1 08:59:00", "Asia/Tokyo", "2026-12-31T23:59:59Z", "2026-12-31T23:59:00Z"},
		{"Jul  1 08:00:00", "America/New_York", "2026-07-01T12:00:01Z", "2026-07-01T12:00:00Z"},
		{"Feb 29 10:00:00", "", "2029-03-01T00:00:00Z", "2028-02-29T10:00:00Z"},
		{"Dec 18 10:00:00", "", "2026-07-01T00:00:00Z", "2025-12-18T10:00:00Z"},
		// The hour that comes twice.
		{"Oct 25 02:30:00", "Europe/Berlin", "2026-10-25T00:30:01Z", "2026-10-25T00:30:00Z"},
		{"Oct 25 02:30:00", "Europe/Berlin", "2026-10-25T01:30:01Z", "2026-10-25T01:30:00Z"},
		// A host to the east of the source's zone.
		{"Jan  5 19:00:30", "", now, now},
	} {
		equal(t, fmt.Sprint(c), moment(read(t, record(c.readAt, "<13>"+c.stamp+" h app: x"), c.zone)), c.want)
	}
}

func TestALocalTimeIsRightInItsZoneAndNeverAheadInAnother(t *testing.T) {
	zones := rapid.SampledFrom([]string{"UTC", "Pacific/Kiritimati", "America/Los_Angeles", "Europe/Lisbon", "Asia/Kathmandu"})
	rapid.Check(t, func(t *rapid.T) {
		hostZone, sourceZone := zones.Draw(t, "host"), zones.Draw(t, "source")
		location, _ := time.LoadLocation(hostZone)
		sent := time.Unix(rapid.Int64Range(1.7e9, 2e9).Draw(t, "sent"), 0).In(location)
		r := record(sent.Add(time.Second).Format(time.RFC3339), "<13>"+sent.Format(time.Stamp)+" h app: x")
		equal(t, "in its zone", read(t, r, hostZone).OccurredAt, event.At(sent))
		equal(t, "ahead", read(t, r, sourceZone).OccurredAt.Std().Sub(r.ReadAt) > time.Minute, false)
	})
}

// Stored deliveries hold this form, and stored events this identity.
func TestTheRecordFormat(t *testing.T) {
	r := record(now, "<1>a b\nc")
	r.ReadAt, r.Client, r.Extent = r.ReadAt.Add(1), "relay one", CutOff
	equal(t, "record", string(r.Append(nil)), "2026-01-05T10:00:30.000000001Z 192.0.2.1:514 relay%20one 192.0.2.1 cut_off 8 <1>a b\nc\n")
	e := read(t, r, "")
	equal(t, "event", []string{e.Identity, e.Type, e.Text}, []string{"read 1767607230000000001 192.0.2.1:514", Truncated, "<1>a b\nc"})
}

func FuzzMessage(f *testing.F) {
	for _, c := range headers {
		f.Add(c[0])
	}
	for _, c := range devices {
		f.Add(c[0])
	}
	f.Add(entry(7))
	f.Fuzz(func(t *testing.T, message string) {
		r := record(now, message)
		e := read(t, r, "Europe/Berlin")
		if m, _ := parse(message); m.local && e.OccurredAt.Std().Sub(r.ReadAt) > time.Minute {
			t.Fatalf("a local time is ahead: %s", e.OccurredAt)
		}
		if e.Sender == "" || e.Identity == "" || e.Text == "" && message != "" {
			t.Fatalf("got %+v", e)
		}
	})
}

func FuzzDelivery(f *testing.F) {
	f.Add(record(now, "a").Append(record(now, entry(1)).Append(nil)))
	f.Fuzz(func(t *testing.T, body []byte) {
		events, _ := Kind{}.Read(&event.Delivery{Body: body}, math.MaxInt)
		for _, e := range events {
			if _, ok := e.Span.In(body); !ok {
				t.Fatalf("the span %v is outside the body", e.Span)
			}
		}
	})
}
