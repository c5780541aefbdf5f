package index

import (
	"slices"
	"time"

	"cairn/internal/event"
)

// Hour is the length of an hour on an event's clocks.
const Hour = event.Time(time.Hour / time.Microsecond)

// countedColumns are those whose values are counted, unless they have more than mostCounted.
var countedColumns = slices.DeleteFunc(slices.Clone(event.Columns), func(c event.Column) bool {
	return slices.Contains([]string{"id", "text"}, c.Name)
})

const mostCounted = 1024

// Counts sum up a whole group, so that a chart or a list of top values need not read it.
type Counts struct {
	// Values counts the events by each value of a column. A column with too many is left out.
	Values map[string]map[string]int64 `json:"values"`
	// Hours counts the events by the first instant of their hour, on each clock.
	Hours map[event.Clock]map[int64]int64 `json:"hours"`
}

// NewCounts returns the Counts of no events.
func NewCounts() *Counts {
	c := &Counts{Values: map[string]map[string]int64{}, Hours: map[event.Clock]map[int64]int64{event.Occurred: {}, event.Received: {}}}
	for _, column := range countedColumns {
		c.Values[column.Name] = map[string]int64{}
	}
	return c
}

// Add counts events.
func (c *Counts) Add(events []event.Event) {
	for _, column := range countedColumns {
		counts, counted := c.Values[column.Name]
		if !counted {
			continue
		}
		for i := range events {
			counts[*column.Field(&events[i])]++
		}
		if len(counts) > mostCounted {
			delete(c.Values, column.Name)
		}
	}
	for clock, counts := range c.Hours {
		for i := range events {
			at := clock.Of(&events[i])
			counts[int64(at-(at-event.MinTime)%Hour)]++
		}
	}
}
