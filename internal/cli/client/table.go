package client

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"cairn/internal/event"
	"cairn/internal/sys/terminal"
)

// widest is the most that one long value may widen its column for the other rows.
// No value is ever cut.
const widest = 32

// A table prints rows as they come, in columns that only grow.
type table struct {
	out    io.Writer
	header []string
	widths []int
}

func (t *table) print(rows [][]string) error {
	if len(rows) > 0 && t.widths == nil {
		t.widths, rows = make([]int, len(t.header)), append([][]string{t.header}, rows...)
	}
	for _, row := range rows {
		for i := range row {
			row[i] = terminal.Safe(row[i])
			if row[i] == "" {
				row[i] = "-"
			}
			t.widths[i] = max(t.widths[i], min(utf8.RuneCountInString(row[i]), widest))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			fmt.Fprintf(&text, "%-*s  ", t.widths[i], cell)
		}
		text.WriteString(row[len(row)-1] + "\n")
	}
	_, err := io.WriteString(t.out, text.String())
	return err
}

// show prints items, which are the API's own JSON, as that or as rows of t.
func show[T any](c *Client, t *table, items []json.RawMessage, row func(T) []string) error {
	var rows [][]string
	for _, item := range items {
		var value T
		if err := json.Unmarshal(item, &value); err != nil {
			return fmt.Errorf("reading the server's answer: %w", err)
		}
		if cells := row(value); cells != nil && !c.JSON {
			rows = append(rows, cells)
		} else if cells != nil {
			if _, err := fmt.Fprintf(c.Out, "%s\n", terminal.SafeJSON(item)); err != nil {
				return err
			}
		}
	}
	return t.print(rows)
}

func when(t event.Time) string {
	if t == 0 {
		return ""
	}
	return t.Std().Format("2006-01-02T15:04:05Z")
}
