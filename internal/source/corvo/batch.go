package corvo

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/sys/jsonspan"
)

// A Batch is what Cairn's agent says of a body, as "cairn_batch" in its first
// element. With no element after that one, the body is a heartbeat.
//
// Events are numbered and chained, not bodies, so that a body can be split.
type Batch struct {
	// Stream is random, and lasts as long as the agent's state folder.
	Stream string `json:"stream"`
	// First is the number, from 1, of the stream's next event.
	First int64 `json:"first"`
	// Prev is the Chain of all events before First.
	Prev string `json:"prev"`
	// Again marks a body that a person asked to have sent again.
	Again            bool       `json:"again,omitempty"`
	HeartbeatSeconds int64      `json:"heartbeat_seconds"`
	SentAt           event.Time `json:"sent_at"`
}

// Element returns the first element of host's body.
func (b Batch) Element(host string) []byte {
	element, _ := json.Marshal(struct {
		V     int    `json:"v"`
		Host  string `json:"host"`
		Batch Batch  `json:"cairn_batch"`
	}{1, host, b})
	return element
}

// Chain returns the hash of a stream after one more element. It starts as "".
func Chain(prev string, element []byte) string {
	h := sha256.New()
	h.Write([]byte(prev))
	h.Write(element)
	return hex.EncodeToString(h.Sum(nil))
}

// Loss is the record type with which the agent says that it missed log data.
const Loss = "agent_loss"

// numberBits bounds an event's number, and leaves room above it for a stream's.
const numberBits = 40

// A batchClaim is a Batch with what its body really held.
type batchClaim struct {
	Batch
	// last and hash are the number of the last event, and the Chain after it.
	last int64
	hash string
}

// A number is the Claim of an event in a batch.
type number int64

// readBatch returns nil for anything else, which is then stored as an event.
func readBatch(v jsonspan.Value) *batchClaim {
	var b Batch
	if v == nil || json.Unmarshal(v, &b) != nil || b.Stream == "" || len(b.Stream) > 64 || len(b.Prev) > 64 ||
		b.First < 1 || b.First >= 1<<(numberBits-1) || b.HeartbeatSeconds < 1 {
		return nil
	}
	return &batchClaim{b, b.First - 1, b.Prev}
}

func (b *batchClaim) heartbeat(host string) source.Event {
	return source.Event{
		Event: event.Event{Sender: host, OccurredAt: b.SentAt}, Claim: b,
		Heartbeat: time.Duration(min(b.HeartbeatSeconds, 1<<30)) * time.Second,
	}
}

func (b *batchClaim) add(element []byte) number {
	b.last, b.hash = b.last+1, Chain(b.hash, element)
	return number(b.last)
}
