package codeherder

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/sys/jsonspan"
)

// A claim is what the checker needs to know about an event.
type claim struct {
	id   string
	body body
	// digest is set if the event is one, or passes for one.
	digest *digest
	// final marks a digest from a deletion record, which was never a delivery.
	final bool
}

// A body is known by its hash.
type body struct {
	Sum string `json:"sha256"`
	// Undone is the hash without a byte-order mark and with LF for CRLF, if that
	// differs. It proves nothing, but may explain why Sum is wrong.
	Undone string `json:"undone,omitempty"`
}

func hashBody(b []byte) body {
	hashed := body{Sum: hexSum(b)}
	if unmarked, marked := bytes.CutPrefix(b, []byte("\uFEFF")); marked || bytes.Contains(b, []byte("\r\n")) {
		hashed.Undone = hexSum(bytes.ReplaceAll(unmarked, []byte("\r\n"), []byte("\n")))
	}
	return hashed
}

func hexSum(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:])
}

const (
	fContent = iota
	fType
	fTime
	fActor
	fTarget
	fIP
	fStatus
	fMessage
)

// fields gives the paths to try for each field, best first: likely names in the
// codeherder envelope, then those of the OCSF schema.
var fields = [][]string{
	fContent: {"payload", "unmapped"},
	fType:    {"type", "eventType", "metadata.event_code", "api.operation"},
	fTime:    {"occurredAt", "createdAt", "timestamp", "time"},
	fActor:   {"actor.email", "actor.user.email_addr", "actor.user.name", "actor.name", "actor.user.uid", "actor.id", "actorId", "actor"},
	fTarget:  {"subject.id", "subjectId", "entity.name", "entity.uid"},
	fIP:      {"src_endpoint.ip"},
	fStatus:  {"status_id"},
	fMessage: {"message", "payload.title", "unmapped.title"},
}

var envelopePicker = func() *jsonspan.Picker {
	var paths []string
	for _, field := range fields {
		paths = append(paths, field...)
	}
	return jsonspan.NewPicker(paths...)
}()

// readEnvelope returns a value for each of fields.
func readEnvelope(b []byte) ([]jsonspan.Value, error) {
	picked, err := envelopePicker.Pick(b)
	if err != nil {
		return nil, err
	}
	values := make([]jsonspan.Value, len(fields))
	for i, paths := range fields {
		for _, v := range picked[:len(paths)] {
			if values[i] == nil && (i == fContent && v.Kind() == '{' || i != fContent && v.Text() != "") {
				values[i] = v
			}
		}
		picked = picked[len(paths):]
	}
	return values, nil
}

// IsEnvelope reports whether b has the shape of a delivery's body.
func IsEnvelope(b []byte) bool {
	v, err := readEnvelope(b)
	return err == nil && v[fContent] != nil
}

var ocsfOutcomes = map[string]string{"1": event.Success, "2": event.Failure}

// ReadBody reads one delivery as one event. A body that is not JSON is an event
// too, since a digest will list its hash. The only error is source.ErrTooDeep.
func ReadBody(sender, id string, b []byte) (source.Event, error) {
	id = canonical(id)
	c := &claim{id: id, body: hashBody(b)}
	if id == "" {
		c.id = "sha256:" + c.body.Sum
	}
	var e source.Event
	switch v, err := readEnvelope(b); {
	case errors.Is(err, jsonspan.ErrTooDeep):
		return e, source.ErrTooDeep
	case err != nil:
		e = check.UnreadableEvent(b, sender, err)
	default:
		e.Event = event.Event{
			Sender: sender, Type: v[fType].Text(), Actor: v[fActor].Text(), Target: v[fTarget].Text(), IP: v[fIP].Text(),
			Outcome: ocsfOutcomes[v[fStatus].Text()], OccurredAt: readTime(v[fTime]), Span: event.Span{Length: len(b)},
		}
		c.digest = digestIn(e.Type, v[fContent])
		if c.digest != nil {
			e.Type, e.Text = cmp.Or(e.Type, digestType), c.digest.String()
		} else {
			e.Text = strings.Join(strings.Fields(fmt.Sprint(cmp.Or(e.Type, "delivery"), " ", e.Target, " ", v[fMessage].Text())), " ")
		}
	}
	at := minted(id)
	e.ID, e.Identity, e.Order, e.Claim = id, cmp.Or(id, e.Identity), int64(at), c
	e.OccurredAt = cmp.Or(e.OccurredAt, at)
	return e, nil
}

// readTime reads RFC 3339, or OCSF's milliseconds. A number so small that it may
// be seconds is left for the id's time.
func readTime(v jsonspan.Value) event.Time {
	if n, err := strconv.ParseInt(v.Text(), 10, 64); err == nil && n > 1e11 {
		return event.At(time.UnixMilli(n))
	}
	return event.ParseTime(v.Text())
}
