package words_test

import (
	"errors"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/words"
)

func TestEveryReasonOfRetentionIsWorded(t *testing.T) {
	for kind := event.MonthOldEnough; kind <= event.MonthAwaitsUptime; kind++ {
		if words.RetentionReasons([]event.RetentionReason{{Kind: kind}}) == "" {
			t.Errorf("the reason %d has no words", kind)
		}
	}
}

// Most of these sentences are stored in the trail, where people search for them.
func TestSentencesOfRetentionAndRedaction(t *testing.T) {
	date := event.At(time.Date(2026, 3, 4, 23, 59, 0, 0, time.UTC))
	redaction := event.RedactionSummary{Position: 7, By: "pat", Reason: "a password", At: date}
	for _, c := range []struct{ got, want string }{
		{
			words.RetentionReasons([]event.RetentionReason{{Kind: event.MonthTooYoungToArchive, Date: date}, {Kind: event.MonthHeld, HoldID: 9}}),
			"to be archived from 2026-03-04; under the legal hold 9",
		},
		{words.MonthRemoval(event.MonthRemoval{Month: 202601, First: 3, Last: 8}), "2026-01 was dropped: positions 3 to 8"},
		{words.MonthRemoval(event.MonthRemoval{Month: 202601, Last: 8, Archived: true}), "2026-01 was archived: positions 0 to 8"},
		{words.MonthRestoration(202601, date), "2026-01 was restored from the archive, until 2026-03-04"},
		{words.HoldChange(event.HoldChange{From: 202601, Reason: "a lawsuit"}), "the legal hold from 2026-01 on was placed: a lawsuit"},
		{words.HoldChange(event.HoldChange{From: 202601, To: 202602, Lifted: true, Reason: "settled"}), "the legal hold on 2026-01 to 2026-02 was lifted: settled"},
		{words.RedactedAsCopy(redaction), "it is a copy of event 7, which pat redacted: a password"},
		{words.RedactedAsInLaterTrail(redaction), "a password (first redacted by pat on 2026-03-04, in a later copy of this trail)"},
		{words.UnappliedRedaction(event.UnappliedRedaction{Position: 7, Refusal: errors.New("it is held")}), "it is held"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
