package query

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
)

var (
	relativeTime = regexp.MustCompile(`^-(\d+)([smhdw])$`)
	unitSeconds  = map[string]int64{"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}
)

// timeAdvice holds the near misses. None is guessed at, because a wrong guess
// would hide events without a word.
var timeAdvice = []struct {
	shape  *regexp.Regexp
	advice string
}{
	{
		regexp.MustCompile(`(?i)^\d{4}-\d\d-\d\d[t ]\d\d:\d\d(:\d\d(\.\d+)?)?$`),
		"has no time zone; write it like 2026-01-05T10:00:00Z for UTC, or 2026-01-05T10:00:00+01:00",
	},
	{
		regexp.MustCompile(`(?i)^\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d(\.\d+)? \d\d:\d\d$`),
		"has a space where the + of its zone should be; in a URL, write + as %2B",
	},
	{
		regexp.MustCompile(`(?i)^\d{4}-\d\d-\d\d([t ]\d\d:\d\d:\d\d(\.\d+)?(z|[+-]\d\d:\d\d))?$`),
		"does not exist; write the year, then the month, then the day, as in 2026-01-31",
	},
	{
		regexp.MustCompile(`^\d\d?[/.-]\d\d?[/.-]\d{2,4}\b`),
		"could have the day or the month first; write the year, then the month, then the day, as in 2026-01-31",
	},
	{
		regexp.MustCompile(`^\d+[smhdw]$`),
		"needs a minus sign to mean that long ago, as in -24h",
	},
}

// ParseTime reads one end of a range of time: RFC 3339 (also with a lower-case t
// or z, or a space for the T), a date for its midnight UTC, "now", or a time
// before now such as -90s, -30m, -24h, -7d or -2w.
//
// The result is never zero, which stands for no time at all. The Unix epoch
// becomes the microsecond after; no event lies between, as none has a zero time.
func ParseTime(s string, now time.Time) (event.Time, error) {
	t, err := readTime(strings.TrimSpace(s), now)
	if err != nil {
		return 0, err
	}
	if at := event.At(t); at != 0 {
		return at, nil
	}
	return 1, nil
}

func readTime(s string, now time.Time) (time.Time, error) {
	if strings.EqualFold(s, "now") {
		return now, nil
	}
	if m := relativeTime.FindStringSubmatch(s); m != nil {
		// In seconds, because a time.Duration ends at 292 years.
		const beyondAnyTime = 1 << 40
		count, err := strconv.ParseInt(m[1], 10, 64)
		if err != nil || count > beyondAnyTime {
			count = beyondAnyTime
		}
		return time.Unix(now.Unix()-count*unitSeconds[m[2]], int64(now.Nanosecond())), nil
	}
	standard := strings.ToUpper(strings.Replace(s, " ", "T", 1))
	for _, layout := range []string{time.RFC3339Nano, time.DateOnly} {
		if t, err := time.Parse(layout, standard); err == nil {
			return t, nil
		}
	}
	advice := "is not a time; write it like 2026-01-05T10:00:00Z, 2026-01-05, now, -30m, -24h, -7d or -2w"
	for _, miss := range timeAdvice {
		if miss.shape.MatchString(s) {
			advice = miss.advice
			break
		}
	}
	return time.Time{}, fmt.Errorf("%q %s", excerpt(s), advice)
}
