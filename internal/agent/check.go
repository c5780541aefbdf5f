package agent

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"cairn/internal/source/corvo"
)

// Check sends the probe, which is never stored. problem says in words what keeps
// an agent from delivering, and err that the probe could not even be tried.
func Check(ctx context.Context, s Server) (problem, err error) {
	c, err := s.open()
	if err != nil {
		return nil, err
	}
	c.http.Timeout = 15 * time.Second
	a, problem := c.send(ctx, []byte(`[{"v":1,"id":"`+corvo.Probe+`","host":"`+corvo.Probe+`","event":{}}]`))
	switch {
	case problem != nil || a.status == http.StatusNoContent:
		return problem, nil
	case a.status == http.StatusUnauthorized:
		return fmt.Errorf("the token in %s was refused: %w; it must be an ingest token, and a new one needs a SIGHUP at the server", s.TokenFile, a), nil
	case a.status/100 == 5 || a.status == http.StatusTooManyRequests:
		return fmt.Errorf("the server cannot store events now: %w; see its log and its /readyz", a), nil
	case a.status == http.StatusBadRequest && a.reason == "":
		return fmt.Errorf("%w; if it speaks TLS on that port, use https://", a), nil
	}
	return fmt.Errorf("%w, which Cairn never does; check --server, and any proxy before it", a), nil
}
