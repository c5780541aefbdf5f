package sink

import (
	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/search/export"
)

// fit returns an event as JSON of at most limit bytes, if that is 1,000 or more. One
// that is larger goes without its bytes, and with its columns shortened as far as
// need be. Its position still finds the whole of it.
func fit(r search.Record, limit int) []byte {
	if len(r.Bytes)+len(r.Text) <= limit {
		if whole := export.JSON(r); len(whole) <= limit {
			return whole
		}
	}
	cut := search.Record{Event: new(*r.Event), Omitted: "too_large"}
	for room := limit / 2; ; room /= 2 {
		for _, c := range event.Columns {
			*c.Field(cut.Event) = event.Shorten(*c.Field(r.Event), room)
		}
		if text := export.JSON(cut); len(text) <= limit || room == 0 {
			return text
		}
	}
}
