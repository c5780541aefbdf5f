package api

import (
	"bufio"
	"cmp"
	"log/slog"
	"strconv"

	"cairn/internal/evidence/bundle"
	"cairn/internal/search"
	"cairn/internal/search/export"
	"cairn/internal/source/check"
)

func (a *API) export(c call) error {
	r, params, err := c.searchRequest()
	if err != nil {
		return err
	}
	format, err := export.Named(cmp.Or(params.Get("format"), "jsonl"))
	if err != nil {
		return badParameter("format", err)
	}
	deliveries, err := wantsDeliveries(params, format.Write == nil)
	if err != nil {
		return err
	}
	view, err := a.view(c)
	if err != nil {
		return err
	}
	// The warnings go out before the events, so the first match is looked for ahead of them.
	empty := false
	if search.HasBareWord(r.Query) {
		first, _, err := search.Page(c.Context(), view, r, nil, 1)
		if err != nil {
			return err
		}
		empty = len(first) == 0
	}
	warned := a.warnings(c, searching{Request: r, view: view}, empty)
	if format.Write == nil {
		format.Write = a.bundleWriter(c, bundle.Request{Request: r, Q: params.Get("q"), By: c.caller.Name, Warnings: warned, Deliveries: deliveries}, view)
	}
	header := c.w.Header()
	header.Set("Content-Type", format.MediaType)
	header.Set("Content-Disposition", `attachment; filename="cairn-export.`+format.Extension+`"`)
	for _, warning := range warned[:min(len(warned), 3)] {
		header.Add("Cairn-Warning", strconv.QuoteToASCII(check.Brief(warning)))
	}
	out := c.patient()
	buffered := bufio.NewWriterSize(out, 256<<10)
	err = format.Write(buffered, func(visit func(search.Record) error) error { return search.Each(c.Context(), view, r, visit) })
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil && out.written {
		slog.Warn("an export was broken off", "why", c.explain(err))
		c.abort()
	} else if err != nil {
		header.Del("Content-Disposition")
	}
	return err
}
