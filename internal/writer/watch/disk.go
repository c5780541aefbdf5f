package watch

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

const (
	// A disk is low if its trend fills it within warnAhead, and urgent within urgentAhead.
	warnAhead, urgentAhead = 14 * config.Day, 3 * config.Day
	// A trend needs shortestTrend of readings, and takes up to history.
	shortestTrend, history = 6 * time.Hour, 3 * config.Day
	// calmFor outlasts a nightly job, which would otherwise open the finding each night.
	calmFor = config.Day

	disksKey = "disks"
)

// A Space is a file system's room, in bytes.
type Space struct {
	Free int64 `json:"free_bytes"`
	Size int64 `json:"size_bytes"`
}

// A disk is what is remembered of the one that holds a data folder.
type disk struct {
	// Readings are an hour or more apart, oldest first.
	Readings []reading `json:"readings"`
	Warning  *warning  `json:"warning,omitempty"`
	// CalmSince is when a disk with a warning became well clear of one.
	CalmSince event.Time `json:"calm_since,omitempty"`
}

type reading struct {
	At   event.Time `json:"at"`
	Free int64      `json:"free"`
}

// A warning changes only when it becomes urgent, so that a filling disk costs two events.
type warning struct {
	Host string     `json:"host,omitempty"`
	At   event.Time `json:"at"`
	Space
	PerDay int64 `json:"growth_bytes_per_day"`
	Urgent bool  `json:"urgent"`
}

// rates returns the bytes a day that were taken in each third of the readings, least first.
func rates(readings []reading) (perDay [3]float64) {
	last := len(readings) - 1
	for i := range perDay {
		from, to := readings[last*i/3], readings[last*(i+1)/3]
		perDay[i] = float64(from.Free-to.Free) / (to.At.Sub(from.At).Hours() / 24)
	}
	slices.Sort(perDay[:])
	return perDay
}

// growth returns two rates in bytes a day. The trend is a median, so that one import or
// one clean-up does not move it. The surge is what each of the last three hours has taken.
func (d *disk) growth() (trend, surge float64) {
	n := len(d.Readings)
	if n < 4 {
		return 0, 0
	}
	if d.Readings[n-1].At.Sub(d.Readings[0].At) >= shortestTrend {
		trend = rates(d.Readings)[1]
	}
	return trend, rates(d.Readings[n-4:])[0]
}

// judge returns nil if the disk would be well with that share of its free space.
func (d *disk) judge(space Space, share float64) *warning {
	trend, surge := d.growth()
	free := share * float64(space.Free)
	days := func(ahead time.Duration) float64 { return ahead.Hours() / 24 }
	switch {
	case free < surge:
		return &warning{Space: space, PerDay: int64(surge), Urgent: true}
	case free < float64(min(1<<30, space.Size/20)), free < trend*days(urgentAhead):
		return &warning{Space: space, PerDay: int64(max(trend, 0)), Urgent: true}
	case free < trend*days(warnAhead):
		return &warning{Space: space, PerDay: int64(trend)}
	}
	return nil
}

// note takes a reading, and reports whether the disk is worse than was said.
func (d *disk) note(host string, now event.Time, space Space) (worse bool) {
	d.Readings = slices.DeleteFunc(d.Readings, func(r reading) bool { return r.At > now || now.Sub(r.At) > history })
	if n := len(d.Readings); n == 0 || now.Sub(d.Readings[n-1].At) >= time.Hour {
		d.Readings = append(d.Readings, reading{now, space.Free})
	}
	switch w := d.judge(space, 1); {
	case w != nil && (d.Warning == nil || w.Urgent && !d.Warning.Urgent):
		w.Host, w.At = host, now
		d.Warning, d.CalmSince = w, 0
		return true
	case d.Warning == nil:
	case d.judge(space, 0.5) != nil:
		d.CalmSince = 0
	case space.Size > d.Warning.Size+d.Warning.Size/10, d.CalmSince != 0 && now.Sub(d.CalmSince) >= calmFor:
		d.Warning, d.CalmSince = nil, 0
	case d.CalmSince == 0 || d.CalmSince > now:
		d.CalmSince = now
	}
	return false
}

func (w *warning) String() string {
	on := ""
	if w.Host != "" {
		on = " on " + w.Host
	}
	said := fmt.Sprintf("At %s the data folder's disk%s had %s free of %s", words.Time(w.At), on, humanize.IBytes(uint64(w.Free)), humanize.IBytes(uint64(w.Size)))
	if w.PerDay <= 0 || w.Free/w.PerDay > 365 {
		return said + "."
	}
	left := time.Duration(float64(w.Free) / float64(w.PerDay) * float64(config.Day))
	return fmt.Sprintf("%s. It is losing %s a day, and so would be full in %s.", said, humanize.IBytes(uint64(w.PerDay)), words.Duration(left))
}

// CheckDisk adds a reading of a host's data folder to the state of Own. It returns the
// low_disk finding of all hosts, and this one's trend in bytes a day.
func CheckDisk(s source.State, host string, now event.Time, space Space) (report source.Report, perDay float64) {
	disks := map[string]*disk{host: {}}
	maps.Copy(disks, check.Load[map[string]*disk](s, disksKey))
	report = source.Report{Kind: event.KindLowDisk, Worse: disks[host].note(host, now, space)}
	// An instance that is gone cannot take its own warning back.
	maps.DeleteFunc(disks, func(_ string, d *disk) bool { return now.Sub(d.Readings[len(d.Readings)-1].At) > history })
	check.Save(s, disksKey, disks)

	var warnings []*warning
	var said []string
	for _, name := range slices.Sorted(maps.Keys(disks)) {
		if w := disks[name].Warning; w != nil {
			warnings, said = append(warnings, w), append(said, w.String())
		}
	}
	report.Detail, report.Evidence, report.Over = strings.Join(said, " "), map[string]any{"disks": warnings}, len(warnings) == 0
	perDay, _ = disks[host].growth()
	return report, perDay
}
