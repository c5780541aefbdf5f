package writer_test

import (
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/writer/watch"
)

func (w watched) dated(ahead time.Duration) source.Event {
	return source.Event{Event: event.Event{OccurredAt: w.Now().Add(ahead)}}
}

func TestWhatIsNoSkew(t *testing.T) {
	eachWatched(t, policy(0), func(_ *testing.T, w watched) {
		future := w.dated(day)
		future.Identity = "1"
		w.deliver(event.ViaImport, check.All{}, future)
		w.deliver(event.ViaHTTP, check.All{}, future, w.dated(-400*day), w.dated(5*time.Minute), source.Event{})
		w.want(watch.Active)
	})
}

func TestSkewIsOneQuietFindingThatSettles(t *testing.T) {
	eachWatched(t, policy(0), func(t *testing.T, w watched) {
		after := func(pause time.Duration, aheads ...time.Duration) {
			w.Advance(pause)
			var events []source.Event
			for _, ahead := range aheads {
				events = append(events, w.dated(ahead))
			}
			w.deliver(event.ViaHTTP, check.All{}, events...)
		}
		for i := range 5 {
			after(time.Hour, 0, time.Duration(6+i)*time.Minute)
		}
		w.want(watch.Active, opened)
		equal(t, "kind", w.Findings(event.Open)[0].Kind, event.KindClockSkew)
		after(0, time.Hour)
		w.want(watch.Active, opened, "finding.updated")

		after(day, 0)
		after(50*time.Minute, 6*time.Minute)
		after(time.Minute, 0)
		w.Start()
		after(59*time.Minute, 0)
		w.Advance(time.Minute)
		w.deliver(event.ViaImport, check.All{}, w.dated(0))
		w.deliver(event.ViaHTTP, check.All{}, source.Event{})
		w.want(watch.Active, opened, "finding.updated")
		after(0, 0)
		w.want(watch.Active, opened, "finding.updated", resolved)

		beat := w.dated(6 * time.Minute)
		beat.Heartbeat = time.Minute
		w.deliver(event.ViaHTTP, check.All{}, beat)
		w.want(watch.Active, opened, "finding.updated", resolved, opened)
	})
}
