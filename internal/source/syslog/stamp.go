package syslog

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// A stamp is a time as a header wrote it.
type stamp struct {
	at time.Time
	// local says that at is only what a wall clock showed. Its year is unknown if that is 0.
	local bool
	// zone is the abbreviation or offset after a local time, if there was one.
	zone string
	// unset says that the device does not trust its own clock.
	unset bool
	// rare says that the time has neither RFC's order of fields.
	rare bool
}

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

const (
	clockPart = `(\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?)`
	// maxStamp is longer than any time with its year and zone.
	maxStamp = 64
)

var (
	// The groups are Cisco's mark, a weekday or a year, the month, the day, a year and the clock.
	monthPattern = regexp.MustCompile(`^([*.]?)(?:((?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )|(\d{4}) )?([A-Za-z]{3})  ?(\d\d?) (?:(\d{4}) )?` + clockPart)
	datePattern  = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[T ]` + clockPart)

	// Each of these ends with what must follow it. A colon alone would let in 2001:db8::1.
	yearPattern   = regexp.MustCompile(`^ +((?:19|20)\d\d)(?::? |:?$)`)
	offsetPattern = regexp.MustCompile(`^(?:Z| ?(?:UTC|GMT)?[+-]\d\d:?\d\d)(?::? |:?$)`)
	capsPattern   = regexp.MustCompile(`^ +([A-Z]{2,7})(?::? |:?$)`)
)

// cutStamp takes a time from the start of s, with any year and zone around it.
// The rest is empty, or starts with a space or a colon.
func cutStamp(s string) (t stamp, rest string, ok bool) {
	word, _, _ := strings.Cut(s, " ")
	word = strings.TrimSuffix(word, ":")
	t.at, ok = parseTime(word)
	if ok {
		return t, s[len(word):], true
	}
	var year, layout, written string
	if match := monthPattern.FindStringSubmatch(head(s, maxStamp)); match != nil {
		t.unset, t.rare = match[1] == "*", match[2] != "" || match[3] != ""
		year, rest = cmp.Or(match[3], match[6]), s[len(match[0]):]
		layout, written = "Jan 2 15:04:05", match[4]+" "+match[5]+" "+match[7]
	} else if match := datePattern.FindStringSubmatch(head(s, maxStamp)); match != nil {
		t.rare = true
		year, rest = match[1][:4], s[len(match[0]):]
		layout, written = "01-02 15:04:05", match[1][5:]+" "+match[2]
	} else {
		return stamp{}, s, false
	}
	// A year may come before the zone or after it.
	year, rest = cutYear(year, rest)
	t.zone, rest = cutZone(rest)
	year, rest = cutYear(year, rest)

	at, err := time.Parse("2006 "+layout, cmp.Or(year, "0000")+" "+written)
	if err != nil || rest != "" && rest[0] != ' ' && rest[0] != ':' {
		return stamp{}, s, false
	}
	t.at, t.local = at, true
	return t, rest, true
}

// mayQualify reports whether a year or a zone could start s. It spares most messages the
// patterns, since their host starts in lower case.
func mayQualify(s string) bool {
	s = strings.TrimLeft(s, " ")
	return s != "" && (s[0] < 'a' || s[0] > 'z')
}

// cutYear takes a year from the start of s, unless one is already known.
func cutYear(known, s string) (year, rest string) {
	if known != "" || !mayQualify(s) {
		return known, s
	}
	match := yearPattern.FindStringSubmatchIndex(head(s, maxStamp))
	if match == nil {
		return "", s
	}
	return s[match[2]:match[3]], s[match[3]:]
}

// cutZone takes an offset or a zone's abbreviation from the start of s.
func cutZone(s string) (zone, rest string) {
	if !mayQualify(s) {
		return "", s
	}
	if offset := offsetPattern.FindString(head(s, maxStamp)); offset != "" {
		offset = strings.TrimRight(offset, " :")
		return strings.TrimSpace(offset), s[len(offset):]
	}
	match := capsPattern.FindStringSubmatchIndex(head(s, maxStamp))
	if match == nil {
		return "", s
	}
	word, rest := s[match[2]:match[3]], s[match[3]:]
	if isZoneName(word) || standsAsZone(word, rest) {
		return word, rest
	}
	return "", s
}

// standsAsZone reports whether a word in capitals, which could be a host such as NAS or a tag
// such as CRON, is followed by what only follows a zone.
func standsAsZone(word, rest string) bool {
	if yearPattern.MatchString(head(rest, maxStamp)) || strings.HasPrefix(rest, ": %") {
		return true
	}
	if !strings.HasSuffix(word, "T") || !strings.HasPrefix(rest, " ") {
		return false
	}
	next, after := cutWord(rest[1:])
	return canBeHost(next) && looksLikeHost(next) && findTag(after).app != ""
}
