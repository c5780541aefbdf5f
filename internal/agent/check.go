package agent

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"cairn/internal/source/corvo"
)

// A Verdict is what the probe showed.
type Verdict struct {
	// Problem says in words what keeps an agent from delivering, if anything does.
	Problem error
	// OnlyHost is the one host that the token speaks for, if it is tied to one.
	OnlyHost string
}

// Check sends the probe, which is never stored. It fails if that could not even be tried.
func Check(ctx context.Context, s Server) (Verdict, error) {
	c, err := s.open()
	if err != nil {
		return Verdict{}, err
	}
	c.http.Timeout = 15 * time.Second
	a, problem := c.send(ctx, []byte(`[{"v":1,"id":"`+corvo.Probe+`","host":"`+corvo.Probe+`","event":{}}]`))
	if problem == nil {
		problem = s.diagnose(a)
	}
	return Verdict{problem, a.onlyHost}, nil
}

func (s Server) diagnose(a answer) error {
	switch {
	case a.status == http.StatusNoContent:
		return nil
	case a.status == http.StatusUnauthorized:
		return fmt.Errorf("the token in %s was refused: %w; it must be an ingest token, and a new one takes up to 5 s to work", s.TokenFile, a)
	case a.status/100 == 5 || a.status == http.StatusTooManyRequests:
		return fmt.Errorf("the server cannot store events now: %w; see its log and its /readyz", a)
	case a.status == http.StatusBadRequest && a.reason == "":
		return fmt.Errorf("%w; if it speaks TLS on that port, use https://", a)
	}
	return fmt.Errorf("%w, which Cairn never does; check --server, and any proxy before it", a)
}
