package intake

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// lobbyRoom holds the largest body that GitHub sends, and plenty of usual ones beside it.
	lobbyRoom = 48 << 20
	// slowAfter is how long an upload may keep Cairn waiting before its room may be taken away.
	slowAfter = time.Second
	// lookAgainAfter is the pause of an upload that waits for room.
	lookAgainAfter = 10 * time.Millisecond
)

// A lobby bounds the memory of bodies that anyone could have sent, because their signature can be
// checked only after their last byte. It shares nothing with the budget of authenticated bodies.
//
// An upload is given room only as its bytes arrive. When the room runs out, the slowest upload is
// cut off. If none is slow, the largest goes on alone, so that they cannot all wait for each other.
type lobby struct {
	mu      sync.Mutex
	room    int64
	used    int64
	uploads []*upload // those that hold room
}

// An upload is one body in the lobby. The lobby's lock guards its fields.
type upload struct {
	held int64
	// began is when its reading began, less the time that it has since spent waiting for room.
	began time.Time
	// reading is false while it waits for room, once it has been cut off, and once it is whole.
	reading bool
	cutOff  func()
}

// hold raises an upload's room to size. It waits for that until ctx ends.
func (l *lobby) hold(ctx context.Context, u *upload, size int64) error {
	asked := time.Now()
	for !l.tryHold(u, size, asked) {
		select {
		case <-ctx.Done():
			return errNoRoom
		case <-time.After(lookAgainAfter):
		}
	}
	return nil
}

func (l *lobby) tryHold(u *upload, size int64, asked time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	u.reading = false
	if l.used+size-u.held > l.room && !l.isLargest(u) {
		l.cutOffSlowest()
		return false
	}
	if u.held == 0 {
		l.uploads = append(l.uploads, u)
	}
	l.used += size - u.held
	u.held = size
	u.began = u.began.Add(time.Since(asked))
	u.reading = true
	return true
}

// isLargest is true of one upload at most. Of two that are equal, it is the one that came first.
func (l *lobby) isLargest(u *upload) bool {
	var largest *upload
	for _, each := range l.uploads {
		if largest == nil || each.held > largest.held {
			largest = each
		}
	}
	return u == largest
}

func (l *lobby) cutOffSlowest() {
	var slowest *upload
	for _, each := range l.uploads {
		if each.reading && (slowest == nil || each.began.Before(slowest.began)) {
			slowest = each
		}
	}
	if slowest != nil && time.Since(slowest.began) > slowAfter {
		slowest.reading = false
		slowest.cutOff()
	}
}

// finish says that an upload is read no further, and so can no longer be cut off.
func (l *lobby) finish(u *upload) {
	l.mu.Lock()
	defer l.mu.Unlock()
	u.reading = false
}

// leave gives an upload's room back.
func (l *lobby) leave(u *upload) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.uploads = slices.DeleteFunc(l.uploads, func(each *upload) bool { return each == u })
	l.used -= u.held
	u.held = 0
}
