package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"cairn/internal/source/corvo"
)

// A place is a point in a host's stream of numbered events: just before Next.
type place struct {
	Host   string `json:"host"`
	Stream string `json:"stream"`
	Next   int64  `json:"next"`
	// Chain is the hash of all events before Next.
	Chain string `json:"chain"`
}

// A batch is a run of events. One with none is a heartbeat.
type batch struct {
	place
	elements [][]byte
}

// The size at which a batch is sent without waiting for more.
const (
	batchEvents = 1000
	batchBytes  = 1 << 20
)

func (b batch) size() (n int) {
	for _, element := range b.elements {
		n += len(element)
	}
	return n
}

func (b batch) full() bool { return len(b.elements) >= batchEvents || b.size() >= batchBytes }

// end is the place after the last event.
func (b batch) end() place {
	for _, element := range b.elements {
		b.Next, b.Chain = b.Next+1, corvo.Chain(b.Chain, element)
	}
	return b.place
}

// cut returns as many events as fit in size bytes, but at least one, and the rest.
func (b batch) cut(size int) (head, rest batch) {
	n := 0
	for ; n < len(b.elements); n++ {
		size -= len(b.elements[n])
		if size < 0 && n > 0 {
			break
		}
	}
	if n == len(b.elements) {
		return b, batch{}
	}
	head = batch{b.place, b.elements[:n]}
	return head, batch{head.end(), b.elements[n:]}
}

func (b batch) String() string {
	return fmt.Sprintf("events %d to %d", b.Next, b.Next+int64(len(b.elements))-1)
}

// A header is the first line of a batch on disk. Each event follows on a line of
// its own, exactly as the chain covers it.
type header struct {
	place
	// Refusal is the server's answer, in a dead letter.
	Refusal string `json:"refusal,omitempty"`
}

func (b batch) encode(refusal string) []byte {
	first, _ := json.Marshal(header{b.place, refusal})
	return bytes.Join(append(append([][]byte{first}, b.elements...), nil), []byte{'\n'})
}

func decodeBatch(data []byte) (b batch, refusal string, err error) {
	var h header
	first, rest, _ := bytes.Cut(data, []byte{'\n'})
	if json.Unmarshal(first, &h) != nil || h.Stream == "" {
		return b, "", errors.New("its first line is not the header of a batch")
	}
	for line := range bytes.Lines(rest) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			b.elements = append(b.elements, line)
		}
	}
	b.place = h.place
	return b, h.Refusal, nil
}
