package words

import (
	"time"

	"cairn/internal/event"
)

// Time words a time, to the second.
func Time(t event.Time) string { return t.Std().Format(time.RFC3339) }

// A unit is one that Duration counts in.
type unit struct {
	size time.Duration
	name string
}

var largestFirst = []unit{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}}

// count words the whole units in d.
func (u unit) count(d time.Duration) string { return Plural(int64(d/u.size), u.name, u.name+"s") }

// Duration words a length of time in its two largest units: "7 days", "2 hours 5 minutes".
func Duration(d time.Duration) string {
	units := largestFirst
	for len(units) > 1 && d < units[0].size {
		units = units[1:]
	}
	text := units[0].count(d)
	rest := d % units[0].size
	if len(units) > 1 && rest >= units[1].size {
		text += " " + units[1].count(rest)
	}
	return text
}
