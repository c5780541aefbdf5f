package export

import (
	"encoding/base64"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/sys/terminal"
)

func writeCSV(w io.Writer, records Records) error {
	// Without a byte order mark, Excel reads UTF-8 as the local code page.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	table := csv.NewWriter(w)
	row := []string{"position", "occurred_at", "received_at"}
	for _, c := range event.Columns {
		row = append(row, c.Name)
	}
	if err := table.Write(append(row, "raw_base64")); err != nil {
		return err
	}
	err := records(func(r search.Record) error {
		row = append(row[:0], strconv.FormatInt(r.Position, 10), r.OccurredAt.String(), r.ReceivedAt.String())
		for _, c := range event.Columns {
			row = append(row, cell(*c.Field(r.Event)))
		}
		return table.Write(append(row, cell(base64.StdEncoding.EncodeToString(r.Bytes))))
	})
	table.Flush()
	if err != nil {
		return err
	}
	return table.Error()
}

// cell keeps text from being a formula or a terminal's escape, and a row on one
// line. Where the list separator is a semicolon, a spreadsheet starts a cell after each.
func cell(text string) string {
	parts := strings.Split(terminal.Safe(text), ";")
	for i, part := range parts {
		start := strings.TrimLeft(part, ` "`)
		isFormula := start != "" && strings.ContainsRune("=+-@", rune(start[0]))
		if isFormula {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
