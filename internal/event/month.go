package event

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A Month is a calendar month in UTC, written as a number: 202601.
type Month int

// Month returns the month that t falls in.
func (t Time) Month() Month {
	year, month, _ := t.Std().Date()
	return Month(year*100 + int(month))
}

// ParseMonth reads 2026-01, or the same with a slash or with nothing between.
func ParseMonth(s string) (Month, error) {
	for _, layout := range []string{"2006-1", "2006/1", "200601"} {
		if t, err := time.Parse(layout, strings.TrimSpace(s)); err == nil && t.Year() >= 1970 {
			return At(t).Month(), nil
		}
	}
	return 0, fmt.Errorf("%q is not a month; write it as 2026-01", Shorten(s, 40))
}

// Start returns the first instant of m, moved by a number of months.
func (m Month) Start(later int) Time {
	return At(time.Date(int(m/100), time.Month(int(m%100)+later), 1, 0, 0, 0, 0, time.UTC))
}

// MarshalJSON writes m as a string, or null if there is none.
func (m Month) MarshalJSON() ([]byte, error) {
	if m == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(m.String())
}

// UnmarshalJSON reads what ParseMonth does, or null.
func (m *Month) UnmarshalJSON(b []byte) (err error) {
	if string(b) != "null" {
		*m, err = ParseMonth(strings.Trim(string(b), `"`))
	}
	return err
}

// Next returns the month after m.
func (m Month) Next() Month {
	if m%100 == 12 {
		return m + 100 - 11
	}
	return m + 1
}

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", int(m/100), int(m%100)) }
