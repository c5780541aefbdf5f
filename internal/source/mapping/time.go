package mapping

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"cairn/internal/check"
	"cairn/internal/event"
)

// ErrNoZone is wrapped by the error for a local time, when no zone is configured. To
// guess UTC would misdate the event, and might report a clock that is right.
var ErrNoZone = errors.New("it has no time zone")

const localLayout = "2006-01-02T15:04:05"

// Go reads a fraction after the seconds without being told to.
var zonedLayouts = []string{time.RFC3339, localLayout + "Z0700", localLayout + "Z07", localLayout + " Z0700", localLayout + " Z07:00", localLayout + " UTC"}

// ReadTime reads a count since 1970, or a date and time in the order of ISO 8601. A time
// with no zone is in zone, which may be nil.
func ReadTime(written string, zone *time.Location) (event.Time, error) {
	s := strings.ToUpper(strings.TrimSpace(written))
	if t := sinceEpoch(s); t != 0 {
		return t, nil
	}
	if date := len(time.DateOnly); len(s) > date {
		s = strings.ReplaceAll(s[:date], "/", "-") + "T" + s[date+1:]
		for _, layout := range zonedLayouts {
			if t, err := time.Parse(layout, s); err == nil {
				return event.At(t), nil
			}
		}
		if _, err := time.Parse(localLayout, s); err == nil && zone == nil {
			return 0, fmt.Errorf("the time %q is ambiguous: %w", check.Brief(written), ErrNoZone)
		} else if err == nil {
			t, _ := time.ParseInLocation(localLayout, s, zone)
			return event.At(t), nil
		}
	}
	return 0, fmt.Errorf("the time %q is neither like 2026-01-05T10:00:00Z nor a count since 1970", check.Brief(written))
}

// sinceEpoch tells seconds, milli-, micro- and nanoseconds apart by their digits, which
// works from 1973 to 2286. A duration, or a date such as 20260105, has other lengths.
func sinceEpoch(s string) event.Time {
	if strings.Contains(s, "E") {
		f, _ := strconv.ParseFloat(s, 64)
		s = strconv.FormatFloat(f, 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(s, ".")
	if len(whole) < 9 || len(whole) > 19 || len(whole)%3 == 2 || whole[0] == '0' || strings.Trim(whole+fraction, "0123456789") != "" {
		return 0
	}
	micros, _ := strconv.ParseInt((whole + fraction + "000000")[:15+len(whole)%3], 10, 64)
	return event.Time(micros)
}
