package verify

import (
	"context"
	"fmt"
	"time"

	"cairn/internal/sys/retry"
)

const (
	// replicaPatience is how long a replica may take to reach the checkpoints held outside it.
	replicaPatience = 10 * time.Second
	replicaPoll     = 100 * time.Millisecond
)

// awaitReplica fails if the database is a replica that stays behind the pin, or the kept checkpoint.
// Only its primary can say whether those events are late or lost.
func awaitReplica(ctx context.Context, o Options) error {
	wanted := o.Pin.End()
	if o.Kept != nil {
		wanted = max(wanted, o.Kept.End())
	}
	for began := time.Now(); ; retry.Sleep(ctx, replicaPoll) {
		isReplica, err := o.Trail.IsReplica(ctx)
		if err != nil || !isReplica {
			return err
		}
		end, err := o.Trail.End(ctx)
		if err != nil || end >= wanted {
			return err
		}
		if time.Since(began) > replicaPatience {
			return fmt.Errorf("the database is a replica, and has yet to receive positions %d to %d; "+
				"try again once it has caught up, or check its primary", end, wanted-1)
		}
	}
}
