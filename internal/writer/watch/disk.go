package watch

import (
	"maps"
	"slices"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
)

const (
	// A disk is low if its trend would fill it within warnAhead, and urgent within urgentAhead.
	warnAhead   = 14 * config.Day
	urgentAhead = 3 * config.Day
	// A disk is also urgent if it has less free than both urgentFree and 1/urgentShare of its size.
	urgentFree  = 1 << 30
	urgentShare = 20
	// A trend needs readings that span shortestTrend. They are kept for history.
	shortestTrend = 6 * time.Hour
	history       = 3 * config.Day
	// calmFor is how long a disk must have ample room before its warning ends. It outlasts a
	// nightly job, which would otherwise open the finding each night.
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
	// Warning changes only when it becomes urgent, so that a filling disk costs two events.
	Warning *event.LowDisk `json:"warning,omitempty"`
	// CalmSince is when a disk with a warning began to have ample room.
	CalmSince event.Time `json:"calm_since,omitempty"`
}

type reading struct {
	At   event.Time `json:"at"`
	Free int64      `json:"free"`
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

// assess returns the warning that the disk deserves, or nil. It counts only a share of the free
// space, so that a caller can ask whether there is room to spare.
func (d *disk) assess(space Space, share float64) *event.LowDisk {
	trend, surge := d.growth()
	free := share * float64(space.Free)
	floor := float64(min(urgentFree, space.Size/urgentShare))
	days := func(ahead time.Duration) float64 { return ahead.Hours() / 24 }

	warning := &event.LowDisk{Free: space.Free, Size: space.Size}
	switch {
	case free < surge:
		warning.PerDay, warning.Urgent = int64(surge), true
	case free < floor, free < trend*days(urgentAhead):
		warning.PerDay, warning.Urgent = int64(max(trend, 0)), true
	case free < trend*days(warnAhead):
		warning.PerDay = int64(trend)
	default:
		return nil
	}
	return warning
}

// update takes a reading, and reports whether the disk is worse than its warning said.
func (d *disk) update(host string, now event.Time, space Space) (worse bool) {
	d.addReading(now, space.Free)
	warning := d.assess(space, 1)
	if warning != nil && (d.Warning == nil || warning.Urgent && !d.Warning.Urgent) {
		warning.Host, warning.At = host, now
		d.Warning, d.CalmSince = warning, 0
		return true
	}
	if d.Warning != nil {
		d.reviewWarning(now, space)
	}
	return false
}

// addReading keeps one reading an hour. It drops old ones, and any from before the clock went back.
func (d *disk) addReading(now event.Time, free int64) {
	d.Readings = slices.DeleteFunc(d.Readings, func(r reading) bool { return r.At > now || now.Sub(r.At) > history })
	if n := len(d.Readings); n == 0 || now.Sub(d.Readings[n-1].At) >= time.Hour {
		d.Readings = append(d.Readings, reading{now, free})
	}
}

// reviewWarning ends the warning if the disk has ample room, which is twice what it needs. That
// must have lasted for calmFor, unless the disk has been enlarged by over a tenth.
func (d *disk) reviewWarning(now event.Time, space Space) {
	ample := d.assess(space, 0.5) == nil
	enlarged := space.Size > d.Warning.Size+d.Warning.Size/10
	calmLongEnough := d.CalmSince != 0 && now.Sub(d.CalmSince) >= calmFor
	switch {
	case !ample:
		d.CalmSince = 0
	case enlarged || calmLongEnough:
		d.Warning, d.CalmSince = nil, 0
	case d.CalmSince == 0 || d.CalmSince > now:
		d.CalmSince = now
	}
}

// CheckDisk adds a reading of a host's data folder to the state of Own. It returns the
// low_disk finding of all hosts, and this one's trend in bytes a day.
func CheckDisk(s source.State, host string, now event.Time, space Space) (report source.Report, perDay float64) {
	disks := map[string]*disk{host: {}}
	maps.Copy(disks, check.Load[map[string]*disk](s, disksKey))
	worse := disks[host].update(host, now, space)
	// An instance that is gone cannot take its own warning back.
	maps.DeleteFunc(disks, func(_ string, d *disk) bool { return now.Sub(d.Readings[len(d.Readings)-1].At) > history })
	check.Save(s, disksKey, disks)

	var low event.LowDisks
	for _, name := range slices.Sorted(maps.Keys(disks)) {
		if warning := disks[name].Warning; warning != nil {
			low = append(low, *warning)
		}
	}
	perDay, _ = disks[host].growth()
	if len(low) == 0 {
		return source.Report{Kind: event.KindLowDisk, Over: true}, perDay
	}
	return source.Report{Kind: event.KindLowDisk, Fact: low, Worse: worse}, perDay
}
