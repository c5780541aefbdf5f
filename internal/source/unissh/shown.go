package unissh

import (
	"encoding/base64"

	"cairn/internal/event"
)

// DescribeShown fills the columns from an entry as UniSSH's syslog shows it: JSON,
// or base64 if a client signed it.
func DescribeShown(e *event.Event, shown string, recordedAt event.Time) {
	en := entry{blob: []byte(shown), recordedAt: recordedAt.Std().Unix()}
	if blob, err := base64.StdEncoding.DecodeString(shown); err == nil {
		en.blob, en.source = blob, clientSigned
	}
	describe(e, en)
}
