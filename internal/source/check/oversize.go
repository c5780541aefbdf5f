package check

import (
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/words"
)

// An OversizeBody is what is known of an authentic body that was refused.
type OversizeBody struct {
	Limit string `json:"limit"`
	// Sent is its length on the wire, or -1 if that was not declared.
	Sent int64 `json:"sent_bytes"`
	// Digest is the SHA-256 of as much as was read, if any was.
	Digest string `json:"sha256,omitempty"`
	Token  string `json:"token"`
	Peer   string `json:"peer"`
}

// Oversize reports a refused body. Some senders retry one for ever, so a body
// that looks like a recent one is not new evidence.
func Oversize(s source.State, body OversizeBody) []source.Report {
	if slices.Contains(Load[Tally[OversizeBody]](s, string(event.KindOversize)).Latest, body) {
		return nil
	}
	return Count(s, event.KindOversize, []OversizeBody{body}, func(total int64, b OversizeBody) string {
		return fmt.Sprintf("%s refused and not stored. The latest, from %s with %q, was over the limit of %s.",
			words.Plural(total, "body was", "bodies were"), b.Peer, b.Token, b.Limit)
	})
}
