package event

import "time"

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
