package api

import (
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"

	"cairn/internal/bundle"
	"cairn/internal/export"
	"cairn/internal/search"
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
func (a *API) bundleWriter(c call, r bundle.Request, events search.Trail) func(io.Writer, export.Records) error {
	// A proof says nothing of a row that is gone.
	if s := a.Checker.Status(); len(s.Problems)+len(s.Acknowledged) > 0 {
		r.Warnings = append(slices.Clip(r.Warnings), "the server's check of the trail has found damage or a break, so matches may be missing; ask for the output of `cairn verify`")
	}
	source := bundle.Source{Trail: a.Trail, Events: events, Key: a.Key, Sign: a.Writer.SignStatement, Cosign: a.Witnesses.CatchUp}
	return func(w io.Writer, _ export.Records) error { return source.Write(c.Context(), w, r) }
}
