package verify

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// An Archive holds months that have left the database.
type Archive interface {
	// Read checks a month's files against their sizes and hashes, or fails with
	// custody.ErrBadFile. Then it calls use with their events.
	Read(ctx context.Context, m custody.Month, use func(store.EventSource) error) error
}

// checkArchive compares each archived month with the same leaves as it had in the database.
func (v *verifier) checkArchive() error {
	for _, m := range v.custody.Removed {
		if m.Files != nil && m.Absent() {
			v.checkArchivedMonth(m)
		}
	}
	return v.ctx.Err()
}

func (v *verifier) checkArchivedMonth(m custody.Month) {
	if v.Archive == nil {
		v.report.Unchecked = append(v.report.Unchecked, event.UncheckedMonth{Month: m.Month})
		return
	}
	err := v.Archive.Read(v.ctx, m, func(events store.EventSource) error {
		return v.checkRange(eventRange{events: events, from: m.First, to: m.Last + 1})
	})
	if errors.Is(err, custody.ErrBadFile) {
		v.report.addDamage(event.FaultBadFile, m.First, m.Last)
	} else if err != nil {
		v.report.Unchecked = append(v.report.Unchecked, event.UncheckedMonth{Month: m.Month, Cause: err})
	}
}
