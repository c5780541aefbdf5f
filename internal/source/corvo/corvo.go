// Package corvo reads batches of Linux audit events: a JSON array of
// {"v":1,"id":…,"host":…,"event":{…}}. corvo's own contract is not public, so
// this shape is inferred, and no field is required.
package corvo

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/source/records"
	"cairn/internal/sys/jsonspan"
)

// Probe is the host, and the start of the id, of the element that tests a
// connection. It is answered like any other, and not stored.
const Probe = "corvo-check"

// Kind implements source.Kind.
type Kind struct {
	records.Usual
}

// Checker implements source.Kind.
func (Kind) Checker() source.Checker { return check.All{check.Conflicts{}, batches{}} }

// Reply answers an unreadable body with 400, on which corvo sets it aside and
// goes on with its queue.
func (Kind) Reply(o source.Outcome) (int, []byte) {
	if o.Case == source.Unreadable {
		return http.StatusBadRequest, o.JSON()
	}
	return source.Reply(o)
}

const (
	fID = iota
	fHost
	fOuterType
	fType
	fTime
	fResult
	fSession
	fActor
	fAction
	fObject
	fObjectMore
	fHow
	fAUID
	fUID
	fExe
	fArgs
	fIP
	fRaw
	fRawBase64
	fBatch
)

var picker = jsonspan.NewPicker([]string{
	fID:         "id",
	fHost:       "host",
	fOuterType:  "record_type",
	fType:       "event.record_type",
	fTime:       "event.@timestamp",
	fResult:     "event.result",
	fSession:    "event.session",
	fActor:      "event.summary.actor.primary",
	fAction:     "event.summary.action",
	fObject:     "event.summary.object.primary",
	fObjectMore: "event.summary.object.secondary",
	fHow:        "event.summary.how",
	fAUID:       "event.user.ids.auid",
	fUID:        "event.user.ids.uid",
	fExe:        "event.process.exe",
	fArgs:       "event.process.args",
	fIP:         "event.source.ip",
	fRaw:        "raw",
	fRawBase64:  "raw_base64",
	fBatch:      "cairn_batch",
}...)

// Read implements source.Kind.
func (Kind) Read(d *event.Delivery, maxEvents int) ([]source.Event, error) {
	// Real events take over a kilobyte, so the slice seldom grows.
	events := make([]source.Event, 0, min(len(d.Body)/1024+1, maxEvents))
	var batch *batchClaim
	room := maxEvents
	err := picker.Each(d.Body, func(start, end int, v []jsonspan.Value) error {
		e := read(v)
		// A log may give any name as its node, so an element with lines of one is no probe.
		fromLog := v[fRaw] != nil || v[fRawBase64] != nil
		if !fromLog && (e.Sender == Probe || strings.HasPrefix(e.ID, Probe)) {
			return nil
		}
		if len(events) == 0 {
			batch = readBatch(v[fBatch])
			if batch != nil {
				events, room = append(events, batch.heartbeat(e.Sender)), room+1
				return nil
			}
		}
		if len(events) == room {
			return source.TooManyEvents(maxEvents)
		}
		if batch != nil {
			e.Claim = batch.add(d.Body[start:end])
		}
		e.Span = event.Span{Start: start, Length: end - start}
		events = append(events, e)
		return nil
	})
	if err != nil {
		return nil, source.AsLimit(err)
	}
	return events, nil
}

// ReadElement reads one element that stands alone, as an import makes them.
func ReadElement(element []byte) (source.Event, error) {
	v, err := picker.Pick(element)
	if err != nil {
		return source.Event{}, err
	}
	return read(v), nil
}

var outcomes = map[string]string{"success": event.Success, "fail": event.Failure, "failure": event.Failure}

func read(v []jsonspan.Value) source.Event {
	written := v[fTime].Exact()
	e := source.Event{Event: event.Event{
		Sender:     v[fHost].Text(),
		ID:         v[fID].Text(),
		Type:       cmp.Or(v[fType].Text(), v[fOuterType].Text()),
		AUID:       v[fAUID].Text(),
		UID:        v[fUID].Text(),
		Session:    v[fSession].Text(),
		Exe:        v[fExe].Text(),
		IP:         v[fIP].Text(),
		Target:     v[fObject].Text(),
		Outcome:    outcomes[v[fResult].Text()],
		OccurredAt: event.ParseTime(written),
	}}
	if address, ok := event.Address(e.IP); ok {
		e.IP = address
	}
	e.Actor = cmp.Or(v[fActor].Text(), e.AUID)
	e.Text = command(v[fArgs])
	if e.Text == "" {
		e.Text = summary(&e.Event, v)
	}
	if e.ID != "" {
		// Serials start again at each boot, so the id alone would collide. The time
		// counts as written, so that one which does not parse still dedupes.
		e.Identity = strconv.Itoa(len(written)) + ":" + written + v[fID].Exact()
		e.Order = int64(e.OccurredAt)
		if lines, types := rawLines(v[fRaw], v[fRawBase64]); lines != nil {
			e.Identity, e.Content = e.Identity+types, lines
		}
	}
	return e
}

// command joins the arguments. process.title would be simpler, but the kernel
// cuts it at 128 bytes, and the end of a long command is what matters.
func command(args jsonspan.Value) string {
	if args.Kind() != '[' {
		return args.Text()
	}
	var text strings.Builder
	text.Grow(len(args))
	separator := ""
	for arg := range args.Elements() {
		text.WriteString(separator)
		text.WriteString(arg.Text())
		separator = " "
	}
	return text.String()
}

// summary reads like "logged-in /dev/pts/0 192.0.2.7 via /usr/sbin/sshd".
func summary(e *event.Event, v []jsonspan.Value) string {
	text := records.Join(" ", cmp.Or(v[fAction].Text(), e.Type), e.Target, v[fObjectMore].Text())
	if how := v[fHow].Text(); how != "" && how != e.Target {
		text += " via " + how
	}
	return strings.TrimSpace(text)
}
