package report

import (
	"bufio"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strings"
	"text/tabwriter"
)

// WriteText writes the report for a terminal.
func (s Signed) WriteText(w io.Writer) error {
	r, hash, err := s.open()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for i, part := range r.layout(hash) {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, strings.ToUpper(part.Title))
		for _, line := range part.Lines {
			fmt.Fprintln(out, line)
		}
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		for _, row := range part.Table {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		_ = table.Flush() // If writing failed, out.Flush reports it.
		fmt.Fprint(out, part.Block)
	}
	return out.Flush()
}

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Parse(pageText))

// PagePolicy is the Content-Security-Policy under which the page works.
const PagePolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"

// WritePage writes the report as one printable page, with a link that holds the signed JSON.
func (s Signed) WritePage(w io.Writer) error {
	r, hash, err := s.open()
	if err != nil {
		return err
	}
	file, err := json.Marshal(s)
	if err != nil {
		return err
	}
	sections := r.layout(hash)
	out := bufio.NewWriter(w)
	err = page.Execute(out, map[string]any{
		"Name":     "cairn-report-" + date(r.From) + "-" + date(r.To-1),
		"Top":      sections[0],
		"Sections": sections[1:],
		"JSON":     template.URL("data:application/json;base64," + base64.StdEncoding.EncodeToString(file)), //nolint:gosec // base64 is inert
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
