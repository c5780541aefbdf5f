package api

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"cairn/internal/writer/watch"
)

// A senderPage says which senders a request asks for.
type senderPage struct {
	// name is part of a sender's label, in lower case. It and status match all if they are empty.
	name   string
	status watch.Status
	// byName orders by source and name alone, so that a change of status moves no sender between pages.
	byName bool
	after  *watch.Place
	// limit is 0 for all.
	limit int
}

func senderPageOf(params url.Values) (page senderPage, err error) {
	page.name = strings.ToLower(strings.TrimSpace(params.Get("name")))
	page.status = watch.Status(params.Get("status"))
	if page.status != "" && !slices.Contains(watch.WorstFirst, page.status) {
		return page, badParameter("status", errors.New("use silent, never, returned, quiet, active, imported, closed or retired"))
	}
	if params.Get("limit") != "" {
		limit, err := number("limit", params.Get("limit"), 1, maxPage)
		if err != nil {
			return page, err
		}
		page.limit = int(limit)
	}
	if cursor := params.Get("cursor"); cursor != "" {
		text, err := base64.RawURLEncoding.DecodeString(cursor)
		if err != nil || json.Unmarshal(text, &page.after) != nil {
			return page, badParameter("cursor", errors.New("it is not the next of an earlier page"))
		}
	}
	switch params.Get("order") {
	case "":
		page.byName = page.limit > 0 || page.after != nil
	case "name":
		page.byName = true
	case "worst":
	default:
		return page, badParameter("order", errors.New("use name or worst"))
	}
	return page, nil
}

func (p senderPage) placeOf(s *watch.Sender) watch.Place {
	if p.byName {
		return watch.Place{SenderKey: s.SenderKey}
	}
	return s.Place()
}

// of returns the page, and the cursor of the next one if there is one. It takes senders over.
func (p senderPage) of(senders []watch.Sender) (page []watch.Sender, next *string) {
	page = slices.DeleteFunc(senders, func(s watch.Sender) bool { return !p.wants(&s) })
	slices.SortFunc(page, func(a, b watch.Sender) int { return p.placeOf(&a).Compare(p.placeOf(&b)) })
	if p.limit == 0 || len(page) <= p.limit {
		return page, nil
	}
	page = page[:p.limit]
	last, _ := json.Marshal(p.placeOf(&page[p.limit-1]))
	return page, new(base64.RawURLEncoding.EncodeToString(last))
}

func (p senderPage) wants(s *watch.Sender) bool {
	if p.status != "" && s.Status != p.status {
		return false
	}
	if p.after != nil && p.placeOf(s).Compare(*p.after) <= 0 {
		return false
	}
	return strings.Contains(strings.ToLower(s.Label()), p.name)
}
