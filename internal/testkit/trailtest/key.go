package trailtest

import "os"

// ReplaceKey stops the trail, loses its signing key, and starts it again in a new epoch under another.
func (tr *Trail) ReplaceKey() {
	tr.t.Helper()
	tr.Stop()
	Must(tr.t, os.Remove(tr.Location.KeyPath()))
	_, _, err := tr.Location.ReplaceKey(tr.t.Context(), "")
	Must(tr.t, err)
	tr.Start()
}
