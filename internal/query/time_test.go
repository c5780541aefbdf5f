package query

import (
	"strings"
	"testing"
	"time"
)

var now = time.Date(2026, 3, 15, 13, 0, 0, 0, time.FixedZone("", 3600))

func TestParseTime(t *testing.T) {
	for s, want := range map[string]string{
		"2026-01-05T10:00:00Z":         "2026-01-05T10:00:00.000000Z",
		"2026-01-05t10:00:00.25z":      "2026-01-05T10:00:00.250000Z",
		"2026-01-05 10:00:00+01:00":    "2026-01-05T09:00:00.000000Z",
		" 2026-01-05 ":                 "2026-01-05T00:00:00.000000Z",
		"1970-01-01":                   "1970-01-01T00:00:00.000001Z",
		"now":                          "2026-03-15T12:00:00.000000Z",
		"-90s":                         "2026-03-15T11:58:30.000000Z",
		"-30m":                         "2026-03-15T11:30:00.000000Z",
		"-24h":                         "2026-03-14T12:00:00.000000Z",
		"-7d":                          "2026-03-08T12:00:00.000000Z",
		"-2w":                          "2026-03-01T12:00:00.000000Z",
		"-99999999999999999999999999w": "0001-01-01T00:00:00.000000Z",
	} {
		if got, err := ParseTime(s, now); err != nil || got.String() != want {
			t.Errorf("ParseTime(%q) = %v, %v, want %s", s, got, err, want)
		}
	}
}

func TestParseTimeSaysWhatToWrite(t *testing.T) {
	for s, want := range map[string]string{
		"2026-01-05T10:00:00":       "no time zone",
		"2026-01-05 10:00":          "no time zone",
		"2026-01-05T10:00:00 01:00": "%2B",
		"2026-02-30":                "does not exist",
		"01/05/2026":                "day or the month first",
		"24h":                       "minus sign",
		"-1M":                       "is not a time",
		"soonish":                   "is not a time",
		"":                          "is not a time",
	} {
		if _, err := ParseTime(s, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseTime(%q): %v, want %q", s, err, want)
		}
	}
}
