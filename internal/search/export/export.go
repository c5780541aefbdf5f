// Package export writes events in the formats that leave Cairn.
package export

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/sys/terminal"
)

// Records visits the records to export, and stops at the first error.
type Records func(visit func(search.Record) error) error

// A Format is a way to write records. After an error, what Write has written is
// not a whole export.
type Format struct {
	MediaType, Extension string
	// Write is nil for a bundle, which takes the ledger and its key too; see package bundle.
	Write func(io.Writer, Records) error
}

var formats = map[string]Format{
	"jsonl":      {"application/jsonl", "jsonl", writeLines},
	"csv":        {"text/csv; charset=utf-8", "csv", writeCSV},
	"codeherder": {"application/zip", "zip", writeCodeHerder},
	"bundle":     {"application/zip", "zip", nil},
}

// Named returns a format.
func Named(name string) (Format, error) {
	format, ok := formats[strings.ToLower(name)]
	if !ok {
		return format, fmt.Errorf("use one of %s", strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	return format, nil
}

// JSON returns an event with its bytes: as the string raw if they are UTF-8, and
// otherwise as raw_base64. They are never embedded as JSON, which a reader would
// parse, and so lose their spelling.
func JSON(r search.Record) []byte {
	withBytes := struct {
		*event.Event
		Raw       *string `json:"raw,omitempty"`
		RawBase64 []byte  `json:"raw_base64,omitempty"`
		Omitted   string  `json:"omitted,omitempty"`
	}{Event: r.Event, Omitted: r.Omitted}
	switch {
	case r.Omitted != "":
	case r.IsRedacted():
		withBytes.Omitted = event.Redacted
	case utf8.Valid(r.Bytes):
		withBytes.Raw = new(string(r.Bytes))
	default:
		withBytes.RawBase64 = r.Bytes
	}
	text, _ := json.Marshal(withBytes)
	return terminal.SafeJSON(text)
}

func writeLines(w io.Writer, records Records) error {
	return records(func(r search.Record) error {
		_, err := w.Write(append(JSON(r), '\n'))
		return err
	})
}
