package codeherder

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
)

var uuidPattern = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// IsUUID reports whether id is spelt like CodeHerder's ids.
func IsUUID(id string) bool { return uuidPattern.MatchString(id) }

// canonical undoes a change of letter case, which a file's name may have had.
func canonical(id string) string {
	if lower := strings.ToLower(id); lower != id && IsUUID(id) {
		return lower
	}
	return id
}

// minted returns the time in a UUIDv7, or zero for any other id.
func minted(id string) event.Time {
	if !IsUUID(id) || id[14] != '7' {
		return 0
	}
	milliseconds, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return event.At(time.UnixMilli(milliseconds))
}
