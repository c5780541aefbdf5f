package trailtest

import (
	"context"

	"cairn/internal/retention/redact"
)

// Redact erases one event as the owner of the tables, and leaves the archive as it is.
func (tr *Trail) Redact(ctx context.Context, r redact.Request) (redact.Result, error) {
	outcome, err := redact.Eraser{Writer: tr.Owner(), Trail: tr.Reader}.Erase(ctx, []redact.Request{r})
	if err != nil {
		return redact.Result{}, err
	}
	return outcome.Results[0], nil
}
