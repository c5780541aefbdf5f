package syslog

import (
	"slices"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// aheadAllowed is how far past its reading a local time is believed. Any more is
	// likelier another zone than a wrong clock, and must not open clock_skew.
	aheadAllowed = time.Minute
	// thisYear is how far ahead a date with no year may be before it is last year's.
	thisYear = 31 * day
	// A clock that nobody set is often right all the same, but it may have started at
	// 1 March 1993. These say how far back it is believed, without and with a year.
	unsetBehind         = 7 * day
	unsetBehindWithYear = 2 * 365 * day
)

// zoneHours holds abbreviations that have one meaning, in hours east of UTC.
var zoneHours = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "SAST": 2, "MSK": 3,
	"HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
}

// otherZones are abbreviations that only the source's time_zone can give a meaning.
// Most have several: CST is used in Chicago, Havana and Shanghai.
var otherZones = []string{"ACDT", "ACST", "ADT", "AST", "BRT", "BST", "CDT", "CST", "GST", "ICT", "IDT", "IST", "MEST", "MET", "NDT", "NST", "PKT", "PST", "WIB"}

func isZoneName(word string) bool {
	_, found := zoneHours[word]
	return found || slices.Contains(otherZones, word)
}

// fixedZone returns the zone that an offset or an abbreviation with one meaning stands for.
func fixedZone(written string) (*time.Location, bool) {
	if hours, found := zoneHours[written]; found {
		return time.FixedZone(written, hours*60*60), true
	}
	start := strings.IndexAny(written, "+-")
	if start < 0 {
		return nil, false
	}
	t, err := time.Parse("-0700", strings.Replace(written[start:], ":", "", 1))
	if err != nil {
		return nil, false
	}
	_, seconds := t.Zone()
	return time.FixedZone(written, seconds), true
}

// when returns the time of a message that Cairn read at readAt. That stands in for a time
// that is absent, in an unknown zone, or cannot be right, since the spool may delay arrival.
func (s stamp) when(readAt time.Time, sourceZone *time.Location) time.Time {
	if !s.local && s.at.IsZero() {
		return readAt
	}
	if !s.local {
		return s.at
	}
	t, placed := s.place(readAt, sourceZone)
	if !placed || t.IsZero() || t.Sub(readAt) > aheadAllowed {
		return readAt
	}
	behindAllowed := unsetBehindWithYear
	if s.at.Year() == 0 {
		behindAllowed = unsetBehind
	}
	if s.unset && readAt.Sub(t) > behindAllowed {
		return readAt
	}
	return t
}

// place puts a local time in its own zone, or in the source's if it names none.
func (s stamp) place(readAt time.Time, sourceZone *time.Location) (t time.Time, ok bool) {
	if zone, found := fixedZone(s.zone); found {
		return placeLocal(s.at, readAt, zone), true
	}
	t = placeLocal(s.at, readAt, sourceZone)
	if s.zone == "" {
		return t, true
	}
	// The neighbours matter in the hour that comes twice, where the abbreviation decides.
	for _, candidate := range []time.Time{t, t.Add(-time.Hour), t.Add(time.Hour)} {
		if name, _ := candidate.Zone(); name == s.zone && candidate.Hour() == t.Hour() {
			return candidate, true
		}
	}
	return t, false
}

func placeLocal(wall, readAt time.Time, zone *time.Location) (t time.Time) {
	in := func(year int) time.Time {
		return time.Date(year, wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), zone)
	}
	t = in(wall.Year())
	if wall.Year() == 0 {
		// The loop ends within eight years, at a 29 February.
		for year := readAt.Year() + 1; ; year-- {
			t = in(year)
			if t.Month() == wall.Month() && t.Sub(readAt) <= thisYear {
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
