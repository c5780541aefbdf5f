package config

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// MaxBody is the highest that the limit on a body can be set.
const MaxBody = 512 << 20

// Limits bound what one request may cost.
type Limits struct {
	Body    int64 // bytes, after decompression
	Events  int   // in one body
	Senders int   // in one body
}

type limitsTable struct {
	Body    any  `toml:"body"` // a size such as "32MiB", or an integer of bytes
	Events  *int `toml:"events"`
	Senders *int `toml:"senders"`
}

func (t limitsTable) resolve(at Place) (Limits, error) {
	body, err := size(at.At("body"), "limits.body", t.Body, 1<<10, MaxBody)
	limits := Limits{Body: cmp.Or(body, 32<<20), Events: *cmp.Or(t.Events, new(100_000)), Senders: *cmp.Or(t.Senders, new(10_000))}
	if limits.Events < 1 {
		err = errors.Join(err, at.At("events").Errorf("limits.events is %d; write 1 or more", limits.Events))
	}
	if limits.Senders < 1 {
		err = errors.Join(err, at.At("senders").Errorf("limits.senders is %d; write 1 or more", limits.Senders))
	}
	return limits, err
}

// size reads a number of bytes, and returns zero if the key is absent.
func size(key Place, name string, value any, least, most int64) (int64, error) {
	if value == nil {
		return 0, nil
	}
	written := fmt.Sprint(value)
	n, err := humanize.ParseBytes(written)
	if err != nil || n < uint64(least) || n > uint64(most) {
		return 0, key.Errorf(`%s is %q; write a size from %dKiB to %s, such as "32KiB" or "4MiB"`, name, written, least>>10, brief(most))
	}
	return int64(n), nil
}

func brief(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprint(bytes>>20, "MiB")
	}
	return fmt.Sprint(bytes)
}
