package event

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A Time is microseconds since the Unix epoch, within the years 1 to 9999,
// which both databases and RFC 3339 can hold. Zero means that there is none.
type Time int64

// The range of Time.
const (
	MinTime Time = -62135596800_000000
	MaxTime Time = 253402300799_999999
)

const timeLayout = "2006-01-02T15:04:05.000000Z"

// At converts t, clamping it to the range of Time.
func At(t time.Time) Time {
	switch {
	case t.Before(MinTime.Std()):
		return MinTime
	case t.After(MaxTime.Std()):
		return MaxTime
	}
	return Time(t.UnixMicro())
}

// ParseTime reads an RFC 3339 time. It returns zero for anything else.
func ParseTime(s string) Time {
	t, err := time.Parse(time.RFC3339Nano, s)
	if err != nil {
		return 0
	}
	return At(t)
}

// Std returns t as a time.Time in UTC.
func (t Time) Std() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Add returns t moved by d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return t.Std().Sub(u.Std()) }

// Append adds t to b as RFC 3339 in UTC with six decimals. Leaves hold times in
// this form, so it can never change.
func (t Time) Append(b []byte) []byte { return t.Std().AppendFormat(b, timeLayout) }

func (t Time) String() string { return string(t.Append(nil)) }

// MarshalJSON writes t as a string, or null if there is none.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return append(t.Append([]byte{'"'}), '"'), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Time) UnmarshalJSON(b []byte) error {
	std := Time(0).Std()
	if err := std.UnmarshalJSON(b); err != nil {
		return err
	}
	*t = At(std)
	return nil
}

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
