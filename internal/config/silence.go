package config

import (
	"math"
	"strings"
	"time"

	"cairn/internal/event"
)

// Off is the silent_after that no silence reaches.
const Off time.Duration = math.MaxInt64

// A Sender is one that a source expects to hear from.
type Sender struct {
	Name string
	// SilentAfter is zero to follow the source.
	SilentAfter time.Duration
}

type senderTable struct {
	Name        string `toml:"name"`
	SilentAfter any    `toml:"silent_after"`
}

func resolveSenders(source Place, tables []senderTable) ([]Sender, error) {
	var senders []Sender
	seen := map[string]bool{}
	for i, table := range tables {
		at := source.At("sender").At(i)
		after, err := silentAfter(at.about("sender", table.Name), table.SilentAfter)
		switch {
		case table.Name == "":
			return nil, at.Errorf(`sender number %d has no name; add name = "…"`, i+1)
		case seen[table.Name]:
			return nil, at.At("name").Errorf("the sender %q is listed twice; remove one of them", table.Name)
		case err != nil:
			return nil, err
		}
		seen[table.Name] = true
		senders = append(senders, Sender{event.Bound(table.Name), after})
	}
	return senders, nil
}

// silentAfter returns zero if the key is absent.
func silentAfter(table Place, value any) (time.Duration, error) {
	if written, _ := value.(string); strings.EqualFold(strings.TrimSpace(written), "off") {
		return Off, nil
	}
	return duration(table, "silent_after", value, `, or "off"`)
}
