package watch

import (
	"testing"

	"cairn/internal/event"
)

func TestALostDatabaseIsToldFromAJumpOfTheClock(t *testing.T) {
	for pause, want := range map[Pause]event.OutageSign{
		{Length: hour, Timed: hour}:              event.SignUnwritable,
		{Length: hour, Timed: hour, Clean: true}: event.SignUnwritable, // another instance stopped
		{Length: minute, Timed: hour}:            event.SignUnwritable, // another instance wrote for longer
		{Length: minute, Timed: 15 * second}:     event.SignClockJump,
	} {
		if got := pause.Sign(); got != want {
			t.Errorf("%+v: got %s, want %s", pause, got, want)
		}
	}
}
