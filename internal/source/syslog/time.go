package syslog

import (
	"regexp"
	"strings"
	"time"
)

const (
	// aheadAllowed is how far past its reading a local time is believed. Any more is
	// likelier another zone than a wrong clock, and must not open clock_skew.
	aheadAllowed = time.Minute
	// thisYear is how far ahead a date with no year may be before it is last year's.
	thisYear = 31 * 24 * time.Hour
)

// parseTime reads RFC 3339, and the offset with no colon that journalctl writes.
func parseTime(s string) (time.Time, bool) {
	if s == "" || !isDigit(s[0]) {
		return time.Time{}, false
	}
	t, err := time.Parse(time.RFC3339, s)
	if err != nil {
		t, err = time.Parse("2006-01-02T15:04:05Z0700", s)
	}
	return t, err == nil
}

var stampPattern = regexp.MustCompile(`^[A-Za-z]{3}  ?\d\d? (\d{4} )?\d\d:\d\d:\d\d(?:\.\d{1,9})?:? `)

// cutStamp takes RFC 3164's time from the start of s. Some devices add a year,
// a fraction or a colon.
func cutStamp(s string) (t time.Time, rest string, ok bool) {
	match := stampPattern.FindStringSubmatch(s[:min(len(s), 40)])
	if match == nil {
		return t, s, false
	}
	layout := time.Stamp
	if match[1] != "" {
		layout = "Jan _2 2006 15:04:05"
	}
	t, err := time.Parse(layout, strings.TrimRight(match[0], ": "))
	return t, s[len(match[0]):], err == nil
}

// when returns the time of a message that Cairn read at readAt. That stands in
// for a time that is absent or cannot be right, since the spool may delay arrival.
func (m message) when(readAt time.Time, zone *time.Location) time.Time {
	t := m.at
	if m.local {
		t = placeLocal(t, readAt, zone)
	}
	if t.IsZero() || m.local && t.Sub(readAt) > aheadAllowed {
		return readAt
	}
	return t
}

func placeLocal(wall, readAt time.Time, zone *time.Location) (t time.Time) {
	in := func(year int) time.Time {
		return time.Date(year, wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), zone)
	}
	if t = in(wall.Year()); wall.Year() == 0 {
		// The loop ends within eight years, at a 29 February.
		for year := readAt.Year() + 1; ; year-- {
			if t = in(year); t.Month() == wall.Month() && t.Sub(readAt) <= thisYear {
				break
			}
		}
	}
	// When the clocks go back an hour comes twice, and the nearer is meant.
	for _, other := range []time.Time{t.Add(-time.Hour), t.Add(time.Hour)} {
		if other.Hour() == t.Hour() && other.Sub(readAt).Abs() < t.Sub(readAt).Abs() {
			return other
		}
	}
	return t
}
