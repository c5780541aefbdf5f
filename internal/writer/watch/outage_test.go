package watch

import "testing"

func TestALostDatabaseIsToldFromAJumpOfTheClock(t *testing.T) {
	for pause, want := range map[Pause]Sign{
		{Length: hour, Timed: hour}:              Unwritable,
		{Length: hour, Timed: hour, Clean: true}: Unwritable, // another instance stopped
		{Length: minute, Timed: hour}:            Unwritable, // another instance wrote for longer
		{Length: minute, Timed: 15 * second}:     ClockJump,
	} {
		if got := pause.Sign(); got != want {
			t.Errorf("%+v: got %s, want %s", pause, got, want)
		}
	}
}
