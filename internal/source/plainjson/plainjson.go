// Package plainjson is the kind json: records of any shape, from a log shipper or a script.
package plainjson

import (
	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/mapping"
	"cairn/internal/source/records"
)

// Kind implements source.Kind, and through its Mapper source.RecordReader and source.Unwrapper.
type Kind struct {
	records.Usual
	*mapping.Mapper
}

// New returns the kind for a configured source.
func New(s config.Source) (source.Kind, error) {
	mapper, err := mapping.New(s, mapping.Shape{})
	return Kind{Mapper: mapper}, err
}

// Read implements source.Kind.
func (k Kind) Read(d *event.Delivery, maxEvents int) ([]source.Event, error) {
	return records.Read(d.Body, maxEvents, k)
}
