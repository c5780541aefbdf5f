package sample

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"
)

// A CodeHerder is an honest webhook subscription, made up from CodeHerder's
// description of its digests. The envelope's other keys are guesses. It shares no
// code with the checker, so that each tests the other.
type CodeHerder struct {
	// OCSF picks the format ocsf over codeherder.
	OCSF bool
	// RandomIDs mints UUIDs that hold no time.
	RandomIDs bool
	// Now is the subscription's clock, which each id moves on by a millisecond.
	Now          time.Time
	Subscription string

	random   *rand.Rand
	seq      int64
	previous string
	unlisted []queued
}

type queued struct {
	at time.Time
	HerdRecord
}

// A HerdDelivery is one webhook request.
type HerdDelivery struct {
	ID   string
	At   time.Time
	Body []byte
	// Seq is set if it is a digest.
	Seq int64
}

// A HerdDigest is a digest object.
type HerdDigest struct {
	Version      int          `json:"version"`
	Subscription string       `json:"subscriptionId"`
	Seq          int64        `json:"seq"`
	Previous     string       `json:"prevDigestHash"`
	Hash         string       `json:"digestHash"`
	Final        bool         `json:"final"`
	Records      []HerdRecord `json:"records"`
}

// A HerdRecord is one delivery in a digest.
type HerdRecord struct {
	Delivery string `json:"deliveryId"`
	Event    string `json:"eventId"`
	Type     string `json:"eventType"`
	Sum      string `json:"sha256"`
}

// NewCodeHerder returns a subscription that has sent nothing. The same seed and
// start give the same history.
func NewCodeHerder(seed uint64, start time.Time) *CodeHerder {
	h := &CodeHerder{Now: start, random: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // made-up ids that must repeat
	h.Subscription = h.mint()
	return h
}

// Wait moves the clock on.
func (h *CodeHerder) Wait(d time.Duration) { h.Now = h.Now.Add(d) }

func (h *CodeHerder) mint() string {
	h.Wait(time.Millisecond)
	high := uint64(h.Now.UnixMilli())<<16 | 0x7000 | h.random.Uint64N(1<<12)
	if h.RandomIDs {
		high = h.random.Uint64()&^0xF000 | 0x4000
	}
	id := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, high), h.random.Uint64()>>2|1<<63)
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// Event queues a delivery.
func (h *CodeHerder) Event(eventType, actor string, payload any) HerdDelivery {
	eventID, id := h.mint(), h.mint()
	type object = map[string]any
	envelope := object{"id": eventID, "type": eventType, "occurredAt": h.Now.UTC(), "actor": object{"email": actor}, "payload": payload}
	if h.OCSF {
		envelope = object{
			"class_uid": 6003, "time": h.Now.UnixMilli(), "metadata": object{"uid": eventID}, "api": object{"operation": eventType},
			"actor": object{"user": object{"email_addr": actor}}, "status_id": 1, "unmapped": payload,
		}
	}
	body := append(marshal(envelope), '\n')
	h.unlisted = append(h.unlisted, queued{h.Now, HerdRecord{id, eventID, eventType, fmt.Sprintf("%x", sha256.Sum256(body))}})
	return HerdDelivery{ID: id, At: h.Now, Body: body}
}

// Seal makes the next digest, of the deliveries over five minutes old or, if it is
// final, of all that are left.
func (h *CodeHerder) Seal(final bool) HerdDigest {
	h.seq++
	d := HerdDigest{Version: 1, Subscription: h.Subscription, Seq: h.seq, Previous: h.previous, Final: final, Records: []HerdRecord{}}
	for len(h.unlisted) > 0 && (final || h.Now.Sub(h.unlisted[0].at) > 5*time.Minute) {
		d.Records, h.unlisted = append(d.Records, h.unlisted[0].HerdRecord), h.unlisted[1:]
	}
	d.Rehash()
	h.previous = d.Hash
	return d
}

// Rehash sets Hash from the other fields.
func (d *HerdDigest) Rehash() {
	text := fmt.Appendf(nil, "codeherder-webhook-digest-v1\n%s\n%d\n%s\n", d.Subscription, d.Seq, d.Previous)
	for _, r := range d.Records {
		text = fmt.Appendln(text, r.Delivery, r.Event, r.Type, r.Sum)
	}
	d.Hash = fmt.Sprintf("%x", sha256.Sum256(text))
}

// Send queues a digest's delivery.
func (h *CodeHerder) Send(d HerdDigest) HerdDelivery {
	delivery := h.Event("webhook.digest", "", d)
	delivery.Seq = d.Seq
	return delivery
}

var (
	herdTypes  = []string{"task.created", "task.done", "member.invited", "webhook.test"}
	herdActors = []string{"alice@example.com", "bob@example.com"}
)

// QuarterHour returns that many events, spread over 15 minutes, and then a digest.
func (h *CodeHerder) QuarterHour(events int) (deliveries []HerdDelivery) {
	step := 15 * time.Minute / time.Duration(events+1)
	for range events {
		h.Wait(step)
		deliveries = append(deliveries, h.Event(herdTypes[h.random.IntN(len(herdTypes))], herdActors[h.random.IntN(len(herdActors))],
			map[string]string{"title": fmt.Sprintf("Task %d", h.random.IntN(1000))}))
	}
	h.Wait(step)
	return append(deliveries, h.Send(h.Seal(false)))
}

// HerdDeletions returns a workspace-deletions reply with one record.
func HerdDeletions(workspace, deletedBy string, at time.Time, finals ...HerdDigest) []byte {
	return marshal(map[string]any{"data": []any{map[string]any{
		"workspaceName": workspace, "deletedByEmail": deletedBy, "deletedAt": at.UTC(), "finalDigests": finals,
	}}})
}

// Header returns the delivery's headers, signed in the scheme sha256.
func (d HerdDelivery) Header(secret string) http.Header {
	h := http.Header{}
	h.Set("X-CodeHerder-Delivery-Id", d.ID)
	h.Set("X-CodeHerder-Signature", Signature(secret, d.Body))
	return h
}

// marshal panics because it is given only values that JSON can hold.
func marshal(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
