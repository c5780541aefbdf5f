package e2e

import "fmt"

// atStart is how many events of its own a new trail holds once it is served with no
// configuration: the start, and the three tokens.
const atStart = 4

// verified is how cairn verify begins for a trail of so many events beside those.
func verified(events int) string { return fmt.Sprintf("OK: %d events", atStart+events) }
