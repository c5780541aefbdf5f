package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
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

func resolveSenders(tables []senderTable) ([]Sender, error) {
	var senders []Sender
	seen := map[string]bool{}
	for i, table := range tables {
		after, err := silentAfter(table.SilentAfter)
		switch {
		case table.Name == "":
			return nil, fmt.Errorf(`sender number %d has no name; add name = "…"`, i+1)
		case seen[table.Name]:
			return nil, fmt.Errorf("the sender %q is listed twice; remove one of them", table.Name)
		case err != nil:
			return nil, fmt.Errorf("sender %q: %w", table.Name, err)
		}
		seen[table.Name] = true
		senders = append(senders, Sender{event.Bound(table.Name), after})
	}
	return senders, nil
}

const day = 24 * time.Hour

var (
	durationPart = regexp.MustCompile(`(?i)^\s*(\d+(?:\.\d+)?)\s*([smhdw])`)
	units        = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}
)

// silentAfter returns zero if the key is absent.
func silentAfter(value any) (time.Duration, error) {
	if value == nil {
		return 0, nil
	}
	written := fmt.Sprint(value)
	rest := strings.TrimSpace(written)
	if strings.EqualFold(rest, "off") {
		return Off, nil
	}
	var total float64
	for part := durationPart.FindStringSubmatch(rest); part != nil; part = durationPart.FindStringSubmatch(rest) {
		if part[2] == "M" {
			return 0, errors.New(`the M in silent_after could mean months or minutes; write "30d" or "30m"`)
		}
		count, _ := strconv.ParseFloat(part[1], 64)
		total += count * float64(units[strings.ToLower(part[2])])
		rest = rest[len(part[0]):]
	}
	if rest != "" || total < float64(time.Second) || total > float64(3650*day) {
		return 0, fmt.Errorf(`silent_after is %q; write a time from 1s to 3650d, such as "90m", "12h" or "7d", or "off"`, written)
	}
	return time.Duration(total), nil
}
