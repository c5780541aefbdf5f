package api

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strconv"

	"cairn/internal/event"
	"cairn/internal/evidence/bundle"
	"cairn/internal/search"
	"cairn/internal/search/export"
	"cairn/internal/verify/selfcheck"
)

// wantsDeliveries reads the parameter that only a bundle takes.
func wantsDeliveries(params url.Values, isBundle bool) (bool, error) {
	if params.Get("deliveries") == "" {
		return false, nil
	}
	wanted, err := strconv.ParseBool(params.Get("deliveries"))
	if err != nil {
		return false, badParameter("deliveries", errors.New("use true or false"))
	} else if wanted && !isBundle {
		return false, badParameter("deliveries", errors.New("only a bundle holds them; set format to bundle"))
	}
	return wanted, nil
}

// bundleWriter is the Write of the bundle format.
func (a *API) bundleWriter(c call, r bundle.Request, events *search.View) func(io.Writer, export.Records) error {
	source := bundle.Source{Trail: a.Trail, Events: events, Key: a.Key, Sign: a.Writer.SignStatement, Cosign: a.Witnesses.CatchUp}
	// A proof says nothing of a row that is gone, or that was edited so as not to match. So every
	// event that could have matched is checked. Only the time of arrival narrows those.
	var scope selfcheck.Scope
	if r.Clock == event.Received {
		scope.From, scope.To = r.From, r.To
	}
	source.Sound = func(ctx context.Context) (bool, error) {
		status, err := a.Checker.Attest(ctx, scope)
		return len(status.Problems)+len(status.Acknowledged) == 0, err
	}
	return func(w io.Writer, _ export.Records) error { return source.Write(c.Context(), w, r) }
}
