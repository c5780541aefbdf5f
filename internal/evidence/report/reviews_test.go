package report_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/evidence/report"
	"cairn/internal/evidence/review"
	"cairn/internal/retention"
	"cairn/internal/search"
	"cairn/internal/segment/archive"
	"cairn/internal/source"
	"cairn/internal/writer"
)

func (r rig) signOff(reviewed event.Day, note string) {
	r.t.Helper()
	ctx := r.t.Context()
	reader := review.Reader{Trail: r.Reader, Key: r.Key(), Findings: r.Reader.Findings}
	size, err := r.Reader.End(ctx)
	must(r.t, err)
	shown, err := reader.Day(ctx, reviewed, size, r.Now())
	must(r.t, err)
	completed, err := reader.SignOff(ctx, shown, "pat", note, r.Now())
	must(r.t, err)
	must(r.t, r.Writer.Record(ctx, []writer.Own{completed}))
}

func (r rig) printed(made *report.Report) string {
	signed, err := report.Sign(made, r.Writer.SignStatement)
	must(r.t, err)
	var text strings.Builder
	must(r.t, signed.WriteText(&text))
	return text.String()
}

func TestEachDayIsListedWithItsReviewer(t *testing.T) {
	r := open(t, 0)
	first := event.DayOf(r.Now())
	r.signOff(first, "calm\x1b[2J")
	r.signOff(first-10, "imported")
	r.Advance(4 * day)
	r.signOff(first+3, "first try")
	r.signOff(first+3, "second try")
	about := event.RuleEvidence{Rule: "an-id", Severity: event.High, Author: "The Rule Writer"}
	about.Latest = []event.Firing{{}}
	must(t, r.Writer.Report(t.Context(), event.RuleSubject("an-id", "key"), func(source.State) []source.Report {
		return []source.Report{{Kind: event.KindRule, Fact: event.RuleMet{RuleEvidence: about}}}
	}))

	made := r.report((first - 20).Start(), 0)
	if len(made.Reviews) != 6 || !slices.Contains(made.Concerns, "2 days were not reviewed.") || made.Findings[0].Author != about.Author {
		t.Errorf("got %+v, with the concerns %q", made.Reviews, made.Concerns)
	}
	text := r.printed(made)
	for _, part := range []string{
		`calm\x1b[2J`, "imported\n", "second try", "Nobody reviewed 2 days: " + (first + 1).String() + " to " + (first + 2).String(),
		(first + 4).String() + " had not ended", "rule (high)  an-id", about.Author,
	} {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}

	r.Tamper("update audit_event set actor = 'sam' where position = 0")
	made = r.report(0, 0)
	if made.Reviews[0].By != nil || !strings.Contains(strings.Join(made.Concerns, " "), "leaves out the event at position 0") {
		t.Errorf("after an edit: got %+v, with the concerns %q", made.Reviews[0], made.Concerns)
	}
}

func TestAReviewOutlivesArchivingAndItsLossIsNoLapse(t *testing.T) {
	r := open(t, 0)
	first := event.DayOf(r.Now())
	r.signOff(first, "calm")
	for range 3 {
		r.NextMonth()
	}
	folder := t.TempDir()
	files := &archive.Archive{Place: archive.Folder(folder)}
	apply := func(policy retention.Policy) {
		_, err := retention.Keeper{Policy: policy, Writer: r.Owner(), Trail: r.Reader}.Apply(t.Context())
		must(t, err)
	}
	expect := func(when string, o search.Options, status review.Status) {
		t.Helper()
		r.search = o
		days := r.report(0, 0).Reviews
		if days[0].Status != status || days[len(days)-2].Status != review.Unreviewed {
			t.Errorf("%s: the first day is %s, and yesterday %s", when, days[0].Status, days[len(days)-2].Status)
		}
	}
	apply(retention.Policy{Archive: files, ArchiveAfter: 1})
	expect("with no archive configured", search.Options{}, review.Unknown)
	must(t, os.Rename(folder, folder+".away"))
	expect("with the archive gone", search.Options{Archive: files}, review.Unknown)
	must(t, os.Rename(folder+".away", folder))
	expect("in the archive", search.Options{Archive: files}, review.Reviewed)
	apply(retention.Policy{Archive: files, ArchiveAfter: 1, DropAfter: 2})
	expect("dropped", search.Options{Archive: files}, review.Unknown)
}

func TestAReportFromBeforeReviewsClaimsNothingAboutThem(t *testing.T) {
	var text strings.Builder
	must(t, report.Signed{Report: json.RawMessage(`{"version":1}`)}.WriteText(&text))
	if strings.Contains(strings.ToLower(text.String()), "review") {
		t.Errorf("got\n%s", &text)
	}
}
