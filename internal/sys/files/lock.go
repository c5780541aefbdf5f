package files

import (
	"fmt"

	"github.com/gofrs/flock"
)

// Lock waits until no other process or goroutine holds the lock on path. The
// lock is on path+".lock", because WriteAtomic replaces the inode of path
// itself. That file is never removed: a waiter would be left holding an inode
// that nobody else can see.
func Lock(path string) (unlock func(), err error) {
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
