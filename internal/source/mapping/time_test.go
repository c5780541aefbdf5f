package mapping

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"cairn/internal/event"
)

func TestOneTimeInEverySpelling(t *testing.T) {
	zone, _ := time.LoadLocation("Asia/Kolkata")
	for _, written := range []string{
		"2026-01-05T10:00:00.5Z", "2026-01-05t10:00:00.500000999z", "2026-01-05 11:00:00.5+01:00", "2026-01-05T11:00:00,5+0100",
		"2026-01-05 11:00:00.5+01", "2026-01-05 05:00:00.5 -0500", "2026/01/05 10:00:00.5 UTC", " 2026-01-05 15:30:00.5 ",
		"1767607200.5", "1767607200500", "1767607200500.0", "1767607200500000", "1767607200500000999", "1.7676072005e9", "1.7676072005E+12",
	} {
		if got, err := ReadTime(written, zone); got.String() != "2026-01-05T10:00:00.500000Z" {
			t.Errorf("%s: got %s, %v", written, got, err)
		}
	}
}

func TestUsualSpellings(t *testing.T) {
	for _, written := range []string{
		"Mon, 05 Jan 2026 10:00:00 GMT", "Mon, 5 Jan 2026 11:00:00 +0100", "5 Jan 2026 11:00:00 +0100 (CET)", "Monday, 05-Jan-26 10:00:00 GMT",
		"05/Jan/2026:10:00:00 +0000", "[05/Jan/2026:05:00:00 -0500]", "/Date(1767607200000)/", "/Date(1767607200000+0100)/",
		"Mon Jan  5 10:00:00 UTC 2026", "Mon Jan 05 11:00:00 +0100 2026", "Mon Jan 05 2026 11:00:00 GMT+0100 (Central European Standard Time)",
		"2026-01-05 11:00:00 +0100 CET", "2026-01-05 10:00:00 +0000 UTC m=+0.012", "2026-01-05T11:00:00+01:00[Europe/Paris]", "2026-01-05 15:30:00 UTC+5:30",
		"2026-01-05T10:00Z", "2026-01-05 10:00:00 GMT", "2026-01-05 10:00:00 Z", "2026.01.05 10:00:00 UTC", "20260105T100000Z", "20260105T110000+0100",
		"20260105100000.0Z", "Jan 5, 2026 10:00:00 AM UTC", "January 5, 2026 3:30:00 PM +05:30",
	} {
		if got, err := ReadTime(written, nil); got.String() != "2026-01-05T10:00:00.000000Z" {
			t.Errorf("%s: got %s, %v", written, got, err)
		}
	}
	for _, written := range []string{"Mon Jan  5 10:00:00 2026", "05/Jan/2026:10:00:00", "20260105T100000", "Jan 5, 2026 10:00:00 AM"} {
		if got, err := ReadTime(written, nil); !errors.Is(err, ErrNoZone) {
			t.Errorf("%s has no zone, but gave %s, %v", written, got, err)
		}
	}
}

func TestWhatIsNoTime(t *testing.T) {
	for _, written := range []string{"0.032", "20260105", "20260105100000", "2026-01-05", "01/02/2026 10:00:00Z", "-1767607200", "1e400", "2026-01-05 10:00:00 IST",
		"Mon, 05 Jan 2026 10:00:00 CST", "Mon Jan  5 10:00:00 EST 2026", "202601051000", "134120808000000000", "2026-02-30T10:00:00Z", "2026-01-05T10:00:00+99",
	} {
		if got, err := ReadTime(written, time.UTC); err == nil {
			t.Errorf("%s: got %s", written, got)
		}
	}
	if _, err := ReadTime("2026-01-05 10:00:00", nil); !errors.Is(err, ErrNoZone) {
		t.Errorf("with no zone: got %v", err)
	}
}

func FuzzReadTime(f *testing.F) {
	f.Add("2026-01-05 10:00:00", int64(1767607200_000001))
	f.Fuzz(func(t *testing.T, written string, micros int64) {
		if got, _ := ReadTime(written, time.UTC); got < event.MinTime || got > event.MaxTime {
			t.Errorf("%q is out of range", written)
		}
		for _, spelt := range []string{fmt.Sprint(micros), fmt.Sprintf("%d.%06d", micros/1e6, micros%1e6), event.Time(micros).String()} {
			if got, _ := ReadTime(spelt, nil); micros >= 1e14 && micros < 1e16 && got != event.Time(micros) {
				t.Errorf("%s: got %d", spelt, got)
			}
		}
	})
}
