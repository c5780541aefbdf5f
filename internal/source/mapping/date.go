package mapping

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/records"
	"cairn/internal/sys/jsonspan"
)

// date takes the first time that can be read. If there is none, it notes the first that cannot.
func (m *Mapper) date(e *source.Event, p picked) {
	var field string
	var at *path
	visit := func(v jsonspan.Value) bool {
		written := writtenTime(v)
		if written == "" {
			return false
		}
		t, fault := ReadField(at.name, written, m.zoneOf(at, p.reading))
		switch {
		case fault == nil && (t == 0 || t == event.MinTime):
			// This is how Go, .NET and others write a time that was never set.
		case fault == nil:
			e.OccurredAt, e.BadTime = t, nil
			return true
		case at.configured || meansTime(field, written):
			e.BadTime = cmp.Or(e.BadTime, fault)
		}
		return false
	}
	for _, field = range []string{fieldTime, fieldMaybeTime} {
		paths := p.paths[field]
		for i := range paths {
			at = &paths[i]
			if at.each(p.values, visit) {
				return
			}
		}
	}
}

// zoneOf prefers what is known of a service, unless the operator named both the field and its zone.
func (m *Mapper) zoneOf(at *path, r *reading) *time.Location {
	if slices.Contains(r.utcPaths, at.name) && (!at.configured || m.zone == nil) {
		return time.UTC
	}
	return m.zone
}

// writtenTime returns "" for a value that says that there is no time.
func writtenTime(v jsonspan.Value) string {
	switch v.Kind() {
	case '"', '0':
		written := strings.TrimSpace(v.Text())
		if written == "0" || written == "-" {
			return ""
		}
		return written
	case '{':
		return objectTime(v)
	case '[':
		return text(v)
	}
	return ""
}

// objectTime reads the times that MongoDB, Protocol Buffers and Java write as objects.
func objectTime(v jsonspan.Value) string {
	o, _ := records.Open(v)
	if seconds := o.Text("seconds", "_seconds", "epochSecond"); seconds != "" {
		nanos, _ := strconv.Atoi(o.Text("nanos", "_nanoseconds", "nano", "nanoOfSecond"))
		return fmt.Sprintf("%s.%09d", seconds, nanos)
	}
	return cmp.Or(o.Text("$date", "$date.$numberLong"), strings.TrimPrefix(string(v.AppendCompact(nil)), "{}"))
}

// meansTime judges a value under a usual name that could not be read. A small number is a
// duration or a count. Under a name such as published, only digits with a colon among them are a time.
func meansTime(field, written string) bool {
	number, err := strconv.ParseFloat(written, 64)
	if err == nil && math.Abs(number) < 10_000 {
		return false
	}
	if field == fieldMaybeTime {
		return strings.Contains(written, ":") && strings.ContainsAny(written[:1], "0123456789")
	}
	return true
}
