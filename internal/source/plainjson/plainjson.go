// Package plainjson is the kind json: records of any shape, from a log shipper or a script.
package plainjson

import (
	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/mapping"
	"cairn/internal/source/records"
)

// Kind implements source.Kind and source.RecordReader.
type Kind struct {
	records.Usual
	mapper *mapping.Mapper
}

// New returns the kind for a configured source.
func New(s config.Source) (source.Kind, error) {
	mapper, err := mapping.New(s, mapping.Shape{})
	return Kind{mapper: mapper}, err
}

// Read implements source.Kind.
func (k Kind) Read(d *event.Delivery, maxEvents int) ([]source.Event, error) {
	return records.Read(d.Body, maxEvents, k)
}

// ReadRecord implements source.RecordReader.
func (k Kind) ReadRecord(record []byte, add func(source.Event) error) error {
	e, err := k.mapper.Read(record)
	if err != nil {
		return err
	}
	return add(e)
}
