package config

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// MaxBody is the highest that the limit on a body can be set.
const MaxBody = 512 << 20

// Limits bound what one request may cost.
type Limits struct {
	Body   int64 // bytes, after decompression
	Events int   // in one body
}

type limitsTable struct {
	Body   any  `toml:"body"` // a size such as "32MiB", or an integer of bytes
	Events *int `toml:"events"`
}

func (t limitsTable) resolve(at Place) (Limits, error) {
	limits := Limits{Body: 32 << 20, Events: 100_000}
	var errs []error
	if t.Body != nil {
		written := fmt.Sprint(t.Body)
		size, err := humanize.ParseBytes(written)
		if err != nil || size < 1<<10 || size > MaxBody {
			errs = append(errs, at.At("body").Errorf(`limits.body is %q; write a size from 1KiB to 512MiB, such as "32MiB"`, written))
		}
		limits.Body = int64(size)
	}
	if t.Events != nil {
		if limits.Events = *t.Events; limits.Events < 1 {
			errs = append(errs, at.At("events").Errorf("limits.events is %d; write 1 or more", limits.Events))
		}
	}
	return limits, errors.Join(errs...)
}
