package watch

import (
	"maps"
	"testing"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/store"
)

const second, minute, hour = time.Second, time.Minute, time.Hour

func TestThresholds(t *testing.T) {
	p := NewPolicy([]config.Source{
		{Name: "plain", Senders: []config.Sender{{Name: "own", SilentAfter: minute}, {Name: "listed"}}},
		{Name: "set", SilentAfter: hour, Senders: []config.Sender{{Name: "own", SilentAfter: config.Off}, {Name: "listed"}}},
	})
	for _, c := range []struct {
		source, sender  string
		heartbeat, want time.Duration
	}{
		{"plain", "listed", 0, 168 * hour}, {"removed", "own", 0, 168 * hour},
		{"plain", "any", 10 * second, 5 * minute}, {"plain", "listed", 2 * minute, 10 * minute},
		{"plain", "own", hour, minute}, {"set", "listed", second, hour}, {"set", "own", second, config.Off},
	} {
		s := store.Sender{SenderKey: event.SenderKey{Source: c.source, Sender: c.sender}, Heartbeat: c.heartbeat}
		if got := p.Threshold(&s); got != c.want || got < p.Shortest() {
			t.Errorf("%+v: got %v, and the shortest is %v", c, got, p.Shortest())
		}
	}
}

func TestInterval(t *testing.T) {
	for after, want := range map[time.Duration]time.Duration{0: 15 * second, config.Off: 15 * second, 20 * second: 5 * second, second: second} {
		if got := NewPolicy([]config.Source{{SilentAfter: after}}).Interval(); got != want {
			t.Errorf("%v: got %v, want %v", after, got, want)
		}
	}
}

func TestTick(t *testing.T) {
	before := store.UptimeClock{TickedAt: 1e15, Interval: 10 * second, Uptime: hour, Resumed: minute}
	for name, c := range map[string]struct{ pause, interval, gained, resumed time.Duration }{
		"three intervals":        {30 * second, 10 * second, 30 * second, minute},
		"downtime":               {31 * second, 10 * second, 0, hour},
		"a shorter interval":     {10 * second, second, 10 * second, minute},
		"a slower instance":      {40 * second, 15 * second, 40 * second, minute},
		"a clock that goes back": {-hour, 10 * second, 0, minute},
	} {
		now := before.TickedAt.Add(c.pause)
		want := store.UptimeClock{TickedAt: now, Interval: c.interval, Uptime: hour + c.gained, Resumed: c.resumed}
		if got := Tick(before, now, c.interval); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestWhatHasNeverDelivered(t *testing.T) {
	p := NewPolicy([]config.Source{
		{Name: "agents"}, {Name: "empty", Listed: true}, {Name: "used", Listed: true},
		{Name: "fleet", Listed: true, Senders: []config.Sender{{Name: "a"}, {Name: "b"}}},
	})
	got := map[string]Status{}
	for _, s := range p.Senders([]store.Sender{
		{SenderKey: event.SenderKey{Source: "used", Sender: "x"}, FirstSeenAt: 1, LastSeenAt: 1},
		{SenderKey: event.SenderKey{Source: "fleet", Sender: "a"}, FirstSeenAt: 1},
	}, nil, store.UptimeClock{}) {
		got[s.Label()] += s.Status
	}
	if want := map[string]Status{"empty": Never, "used/x": Active, "fleet/a": Imported, "fleet/b": Never}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
