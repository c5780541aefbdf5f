package api

import (
	"errors"
	"net/url"

	"cairn/internal/search"
	"cairn/internal/search/trino"
	"cairn/internal/segment/archive"
	"cairn/internal/words"
)

// A preparedSearch is a parsed search, with its other parameters and the view that it reads.
type preparedSearch struct {
	search.Request
	params url.Values
	view   *search.View
}

func (a *reading) prepareSearch(c call) (preparedSearch, error) {
	request, params, err := a.searchRequest(c)
	if err != nil {
		return preparedSearch{}, err
	}
	view, err := a.trail.View(c.Context())
	if err != nil {
		return preparedSearch{}, err
	}
	return preparedSearch{Request: request, params: params, view: view}, nil
}

// warnings says in words how the answer to a search may fall short of what was meant.
func (a *reading) warnings(c call, s preparedSearch, empty bool) []string {
	warnings := append(s.view.Warnings(s.Request), a.trail.SourceWarnings(c.Context(), s.Query)...)
	if empty {
		warnings = append(warnings, search.RawHint(c.Context(), s.view, s.Request, a.trail.Vocabulary())...)
	}
	return words.Warnings(warnings)
}

// describeArchiveError words an error that comes from reading the archive. For any other, it
// returns "".
func describeArchiveError(err error) string {
	switch {
	case errors.Is(err, search.ErrMoved):
		return search.ErrMoved.Error()
	case errors.Is(err, trino.ErrFailed):
		return trino.ErrFailed.Error() + "; see the server's log, or leave the archived months out of the times"
	case errors.Is(err, archive.ErrUnreadable):
		return archive.ErrUnreadable.Error() + "; see the server's log, and run `cairn verify`"
	}
	return ""
}
