package trailtest

import (
	"time"

	"cairn/internal/event"
)

// NextMonth lets the rest of the month pass with a server running, and returns the month that ended.
func (tr *Trail) NextMonth() event.Month {
	tr.t.Helper()
	month := tr.Now().Month()
	pass := month.Start(1).Add(48 * time.Hour).Sub(tr.Now())
	Must(tr.t, tr.Writer.Ping(tr.t.Context()))
	Must(tr.t, tr.Store.PrepareMonths(tr.t.Context()))
	tr.Advance(pass)
	tr.Tamper("update trail set uptime = uptime + $1", (pass + time.Minute).Microseconds())
	Must(tr.t, tr.Writer.Ping(tr.t.Context()))
	return month
}
