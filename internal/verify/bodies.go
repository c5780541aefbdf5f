package verify

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// maxBodyBytes bounds two things: the bodies whose rows one check holds, and the bodies that
// sealing and all checks together have unpacked. A body that is larger than this is handled alone.
const maxBodyBytes = 32 << 20

var unpackedBodies = semaphore.NewWeighted(maxBodyBytes)

// WithRoomForBody calls unpack once the process has memory to spare for a body of size bytes.
// unpack must not start a check, since that would wait for the same room.
func WithRoomForBody(ctx context.Context, size int64, unpack func() error) error {
	size = min(size, maxBodyBytes)
	if err := unpackedBodies.Acquire(ctx, size); err != nil {
		return err
	}
	defer unpackedBodies.Release(size)
	return unpack()
}
