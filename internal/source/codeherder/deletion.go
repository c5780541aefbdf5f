package codeherder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
)

// FinalType is the type of the event that holds a final digest.
const FinalType = "webhook.digest.final"

// FinalsKey is the member that marks a deletion record.
const FinalsKey = "finalDigests"

// A Final is one subscription's final digest, in its workspace's deletion record.
type Final struct {
	record map[string]any
	object any
	digest *digest
}

// Finals returns the final digests in a workspace-deletions reply, or in several
// one after another, and counts the deletion records. The reply's wrapper is not
// public, so any object with finalDigests is such a record.
func Finals(reply []byte) (finals []Final, records int, err error) {
	var walk func(any)
	walk = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				walk(element)
			}
		case map[string]any:
			held, isRecord := value[FinalsKey]
			if !isRecord {
				for _, name := range slices.Sorted(maps.Keys(value)) {
					walk(value[name])
				}
				return
			}
			records++
			objects, _ := held.([]any)
			for _, object := range objects {
				finals = append(finals, Final{value, object, readDigest(encode(object))})
			}
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(reply))
	decoder.UseNumber()
	for len(bytes.TrimSpace(reply[decoder.InputOffset():])) > 0 {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, 0, fmt.Errorf("it is not JSON: %w", err)
		}
		walk(value)
	}
	return finals, records, nil
}

// encode writes decoded JSON in one spelling, however the reply was saved.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what was decoded can be encoded
	return bytes.TrimSpace(out.Bytes())
}

// Ends reports whether f is of the subscription whose state is s. One that was
// deleted before its first digest is known by its deliveries.
func (f Final) Ends(s source.State) bool {
	if subscription := check.Load[head](s, headKey).Subscription; subscription != "" {
		return f.digest.subscription == subscription
	}
	return slices.ContainsFunc(f.digest.records[:min(len(f.digest.records), event.MaxListed)], func(r record) bool {
		return s.Get(deliveryKey(r.id)) != nil
	})
}

// Event returns the deletion record, without other subscriptions' digests, as an
// event and its bytes.
func (f Final) Event(sender string) (source.Event, []byte) {
	record := maps.Clone(f.record)
	record[FinalsKey] = []any{f.object}
	b := encode(record)
	text := func(name string) string { s, _ := record[name].(string); return s }
	e := source.Event{Event: event.Event{
		Sender: sender, ID: fmt.Sprintf("final-%d", f.digest.seq), Type: FinalType,
		Actor:      cmp.Or(text("deletedByEmail"), text("deletedByMemberId"), "system"),
		Target:     cmp.Or(text("workspaceName"), text("workspaceId")),
		OccurredAt: event.ParseTime(cmp.Or(text("deletedAt"), text("createdAt"))),
		Span:       event.Span{Length: len(b)},
	}}
	e.Text = fmt.Sprintf("workspace %q deleted by %s; unsigned final %s", e.Target, e.Actor, f.digest)
	// No header can hold a NUL, so no delivery can take this identity.
	e.Identity = "\x00" + e.ID
	e.Claim = &claim{id: e.ID, digest: f.digest, final: true}
	return e, b
}
