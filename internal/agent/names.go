package agent

import (
	"os/user"
	"time"
)

// names asks this host for the names of ids, and remembers them briefly, since an
// id can pass to another account.
type names struct {
	known map[[2]string]string
	since time.Time
}

func (n *names) lookUp(kind, id string) string {
	if time.Since(n.since) > 10*time.Second || len(n.known) > 10_000 {
		n.known, n.since = map[[2]string]string{}, time.Now()
	}
	name, ok := n.known[[2]string{kind, id}]
	if ok {
		return name
	}
	if kind == "group" {
		if g, err := user.LookupGroupId(id); err == nil {
			name = g.Name
		}
	} else if u, err := user.LookupId(id); err == nil {
		name = u.Username
	}
	n.known[[2]string{kind, id}] = name
	return name
}
