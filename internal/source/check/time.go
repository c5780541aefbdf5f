package check

import (
	"time"

	"cairn/internal/event"
	"cairn/internal/words"
)

// Moment words a time, to the second.
func Moment(t event.Time) string { return t.Std().Format(time.RFC3339) }

// Lasting words a length of time in its two largest units: "7 days", "2 hours
// 5 minutes".
func Lasting(d time.Duration) string {
	units := []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}}
	for len(units) > 1 && d < units[0].size {
		units = units[1:]
	}
	text := words.Plural(int64(d/units[0].size), units[0].name, units[0].name+"s")
	if rest := d % units[0].size; len(units) > 1 && rest >= units[1].size {
		text += " " + words.Plural(int64(rest/units[1].size), units[1].name, units[1].name+"s")
	}
	return text
}
