package api

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/search"
)

const (
	maxBuckets = 1000
	maxTop     = 1000
)

func (a *API) histogram(c call) error {
	s, err := a.prepareSearch(c)
	if err != nil {
		return err
	}
	buckets, err := number("buckets", cmp.Or(s.params.Get("buckets"), "60"), 1, maxBuckets)
	if err != nil {
		return err
	}
	h, err := search.CountOverTime(c.Context(), s.view, s.Request, int(buckets))
	if err != nil {
		return err
	}
	return c.json(struct {
		search.Histogram
		Warnings []string `json:"warnings"`
	}{h, a.warnings(c, s, h.Count == 0)})
}

func (a *API) top(c call) error {
	s, err := a.prepareSearch(c)
	if err != nil {
		return err
	}
	columns, err := topColumns(cmp.Or(s.params.Get("fields"), "actor,sender,type,exe,outcome"))
	if err != nil {
		return err
	}
	limit, err := number("limit", cmp.Or(s.params.Get("limit"), "10"), 1, maxTop)
	if err != nil {
		return err
	}
	top, err := search.Top(c.Context(), s.view, s.Request, columns, int(limit))
	if errors.Is(err, search.ErrTooManyValues) {
		return badParameter("q", err)
	} else if err != nil {
		return err
	}
	empty := !slices.ContainsFunc(columns, func(column event.Column) bool { return len(top[column.Name]) > 0 })
	return c.json(map[string]any{"top": top, "warnings": a.warnings(c, s, empty)})
}

func topColumns(fields string) (columns []event.Column, err error) {
	var known []string
	for _, c := range search.TopColumns {
		known = append(known, c.Name)
	}
	for _, name := range slices.Compact(slices.Sorted(strings.SplitSeq(fields, ","))) {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, badParameter("fields", fmt.Errorf("%q is not one of %s", event.Shorten(name, 60), strings.Join(known, ",")))
		}
		columns = append(columns, search.TopColumns[i])
	}
	return columns, nil
}
