package api

import (
	"bufio"
	"cmp"
	"io"
	"log/slog"
	"strconv"

	"cairn/internal/evidence/bundle"
	"cairn/internal/search"
	"cairn/internal/search/export"
	"cairn/internal/source/check"
)

const (
	// maxWarningHeaders keeps the headers of an export small.
	maxWarningHeaders = 3
	exportBufferSize  = 256 << 10
)

func (a *reading) export(c call) error {
	r, params, err := a.searchRequest(c)
	if err != nil {
		return err
	}
	format, err := export.Named(cmp.Or(params.Get("format"), "jsonl"))
	if err != nil {
		return badParameter("format", err)
	}
	isBundle := format.Write == nil
	deliveries, err := wantsDeliveries(params, isBundle)
	if err != nil {
		return err
	}
	view, err := a.trail.View(c.Context())
	if err != nil {
		return err
	}
	// The warnings go out before the events, so missing events and the first match are looked for ahead of them.
	if err := search.FindMissing(c.Context(), view, r); err != nil {
		return err
	}
	empty := false
	if len(r.Query.BareWords()) > 0 {
		first, _, err := search.Page(c.Context(), view, r, nil, 1)
		if err != nil {
			return err
		}
		empty = len(first) == 0
	}
	warnings := a.warnings(c, preparedSearch{Request: r, view: view}, empty)
	if isBundle {
		request := bundle.Request{Request: r, Q: params.Get("q"), By: c.caller.Name, Warnings: warnings, Deliveries: deliveries}
		format.Write = func(w io.Writer, _ export.Records) error { return a.trail.WriteBundle(c.Context(), w, request, view) }
	}
	header := c.w.Header()
	header.Set("Content-Type", format.MediaType)
	header.Set("Content-Disposition", `attachment; filename="cairn-export.`+format.Extension+`"`)
	for _, warning := range warnings[:min(len(warnings), maxWarningHeaders)] {
		header.Add("Cairn-Warning", strconv.QuoteToASCII(check.Brief(warning)))
	}
	out := c.newStreamWriter()
	buffered := bufio.NewWriterSize(out, exportBufferSize)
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
