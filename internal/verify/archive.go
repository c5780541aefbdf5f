package verify

import (
	"context"
	"errors"
	"fmt"

	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// An Archive holds months that have left the database.
type Archive interface {
	// Read checks a month's files against their sizes and hashes, or fails with
	// custody.ErrBadFile. Then it calls use with their events.
	Read(ctx context.Context, m custody.Month, use func(store.EventSource) error) error
}

// checkArchive holds each archived month to the same leaves as it had in the database.
func (v *verifier) checkArchive(epochs []epoch) error {
	for _, m := range v.custody.Removed {
		if m.Files == nil || !m.Absent() {
			continue
		}
		err := errNoArchive
		if v.Archive != nil {
			err = v.Archive.Read(v.ctx, m, func(events store.EventSource) error {
				return v.checkRange(epochs, stretch{events: events, from: m.First, to: m.Last + 1})
			})
		}
		if errors.Is(err, custody.ErrBadFile) {
			v.report.damage(BadFile, m.First, m.Last)
		} else if err != nil {
			v.report.Unchecked = append(v.report.Unchecked, fmt.Sprintf("the archived month %s: %v", m.Month, err))
		}
	}
	return v.ctx.Err()
}

var errNoArchive = errors.New("no archive was given")
