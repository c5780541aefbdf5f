package mapping

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
)

// ErrNoZone is wrapped by the error for a local time, when no zone is configured. To
// guess UTC would misdate the event, and might report a clock that is right.
var ErrNoZone = errors.New("it has no time zone")

// maxTime is more bytes than any spelling of a time has.
const maxTime = 128

// layouts are the spellings of a date and a time, with no weekday or zone. None has a day
// and a month that could be taken for each other. Go reads a fraction after the seconds
// without being told to.
var layouts = []string{
	"2006-01-02 15:04:05", "2006-01-02 15:04", "2006-01-02 3:04:05 PM",
	"20060102T150405",
	"2 Jan 2006 15:04:05", "2 Jan 2006 15:04", "2 January 2006 15:04:05", // mail and HTTP
	"2/Jan/2006:15:04:05", "2/Jan/2006 15:04:05", // web servers' logs
	"2-Jan-2006 15:04:05", "2-Jan-06 15:04:05",
	"Jan 2 15:04:05 2006", "Jan 2 2006 15:04:05", // date(1) and JavaScript
	"Jan 2, 2006 15:04:05", "Jan 2, 2006 3:04:05 PM", "Jan 2, 2006, 3:04:05 PM", "January 2, 2006 3:04:05 PM",
}

// generalised is LDAP's layout. With no zone after it, it is only a number.
const generalised = "20060102150405"

// These match text in capitals.
var (
	// dotNet is /Date(1767607200000+0100)/, whose count is from UTC whatever the offset.
	dotNet    = regexp.MustCompile(`^\\?/DATE\((\d+)(?:[+-]\d{4})?\)\\?/$`)
	weekday   = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? `)
	yearFirst = regexp.MustCompile(`^(\d{4})[/.-](\d\d)[/.-](\d\d)[^\d]`)
	// zoneBeforeYear is the end of "Jan 5 10:00:00 UTC 2026".
	zoneBeforeYear = regexp.MustCompile(`(:\d\d) ([A-Z]+|[+-][\d:]+) (\d{4})$`)
	// zoneAtEnd takes UTC or an offset, and passes over the zone's name that Go, Java and
	// JavaScript add. A name alone is not read, since CST and IST each stand for several zones.
	zoneAtEnd = regexp.MustCompile(`^(.*?[\dM]) ?(?:Z|UTC?|GMT|(?:UTC|GMT)?([+-])(\d\d?):?([0-5]\d)?)` +
		`(?: [A-Z]{3,5}| [+-]\d+| \(.*\)|\[.*\])?(?: M=[+-][\d.]+)?$`)
)

// ReadTime reads a count since 1970, or a date and a time. A time with no zone is in
// zone, which may be nil.
func ReadTime(written string, zone *time.Location) (event.Time, error) {
	t, err := time.Parse(time.RFC3339, written)
	if err == nil {
		return event.At(t), nil
	}
	if len(written) > maxTime {
		return 0, notATime(written)
	}
	s := strings.ToUpper(strings.TrimSpace(written))
	if match := dotNet.FindStringSubmatch(s); match != nil {
		s = match[1]
	}
	if count := sinceEpoch(s); count != 0 {
		return count, nil
	}
	local, ownZone := splitZone(tidy(s))
	if ownZone != nil {
		zone = ownZone
	}
	layout := layoutOf(local, ownZone != nil)
	if layout == "" {
		return 0, notATime(written)
	}
	if zone == nil {
		return 0, fmt.Errorf("the time %q is ambiguous: %w", check.Brief(written), ErrNoZone)
	}
	t, err = time.ParseInLocation(layout, local, zone)
	return event.At(t), err
}

// ReadField is ReadTime for the value of a field, which the error names.
func ReadField(field, written string, zone *time.Location) (event.Time, *source.TimeError) {
	t, err := ReadTime(written, zone)
	if err != nil {
		return 0, &source.TimeError{Field: field, NoZone: errors.Is(err, ErrNoZone), Cause: err}
	}
	return t, nil
}

func notATime(written string) error {
	return fmt.Errorf("the time %q is neither like 2026-01-05T10:00:00Z nor a count since 1970", check.Brief(written))
}

// tidy removes what says nothing about the time, and moves the zone to the end.
func tidy(s string) string {
	if strings.HasPrefix(s, "[") {
		s = strings.TrimSuffix(s[1:], "]")
	}
	s = strings.Join(strings.Fields(s), " ")
	s = weekday.ReplaceAllString(s, "")
	s = yearFirst.ReplaceAllString(s, "$1-$2-$3 ")
	return zoneBeforeYear.ReplaceAllString(s, "$1 $3 $2")
}

// splitZone returns a nil zone if s does not end in one.
func splitZone(s string) (local string, zone *time.Location) {
	match := zoneAtEnd.FindStringSubmatch(s)
	if match == nil {
		return s, nil
	}
	hours, _ := strconv.Atoi(match[3])
	minutes, _ := strconv.Atoi(match[4])
	if hours > 23 {
		return s, nil
	}
	seconds := hours*3600 + minutes*60
	if match[2] == "-" {
		seconds = -seconds
	}
	return match[1], time.FixedZone("", seconds)
}

// layoutOf returns "" if no layout reads local.
func layoutOf(local string, hadZone bool) string {
	for _, layout := range layouts {
		if _, err := time.Parse(layout, local); err == nil {
			return layout
		}
	}
	if _, err := time.Parse(generalised, local); err == nil && hadZone {
		return generalised
	}
	return ""
}

// sinceEpoch tells seconds, milli-, micro- and nanoseconds apart by their digits, which
// works from 1973 to 2286. It returns zero for anything else.
func sinceEpoch(s string) event.Time {
	if strings.Contains(s, "E") {
		f, _ := strconv.ParseFloat(s, 64)
		s = strconv.FormatFloat(f, 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(s, ".")
	if strings.Trim(whole+fraction, "0123456789") != "" || !isCount(whole) {
		return 0
	}
	micros, _ := strconv.ParseInt((whole + fraction + "000000")[:15+len(whole)%3], 10, 64)
	return event.Time(micros)
}

// isCount refuses the lengths of a duration, and of a date such as 20260105. It also refuses
// 18 digits, which are far more often the ticks of Windows or .NET than nanoseconds before 2001.
func isCount(digits string) bool {
	switch len(digits) {
	case 9, 10, 13, 15, 16, 19:
		return digits[0] != '0'
	case 12:
		_, err := time.Parse("200601021504", digits)
		isDate := err == nil && strings.HasPrefix(digits, "20")
		return digits[0] != '0' && !isDate
	}
	return false
}
