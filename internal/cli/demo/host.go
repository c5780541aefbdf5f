package demo

import (
	"bytes"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/source/auditd"
	"cairn/internal/source/corvo"
)

// A host is a Linux machine with an agent.
type host struct {
	name  string
	work  []routine
	shell sample.Shell
	// next is what the agent will say of its next body.
	next corvo.Batch
}

func newHost(name string, work []routine) *host {
	// The numbers start above those of the recording, which one host goes on from.
	return &host{
		name: name, work: work, shell: sample.Shell{Serial: 5000, Session: 20, PID: 4000},
		next: corvo.Batch{Stream: rand.Text(), First: 1, HeartbeatSeconds: 60},
	}
}

const batchEvents = 500

// ship delivers the events of an audit.log, numbered and chained.
func (h *host) ship(ctx context.Context, c *client, log []byte) error {
	var elements [][]byte
	emit := func(g *auditd.Group) { elements = append(elements, auditd.Encoder{Host: h.name}.Append(nil, g)) }
	var assembler auditd.Assembler
	for line := range bytes.Lines(log) {
		assembler.Add(bytes.TrimSuffix(line, []byte("\n")), emit)
	}
	assembler.Flush(emit)

	for batch := range slices.Chunk(elements, batchEvents) {
		h.next.SentAt = event.At(time.Now())
		body := append([]byte("["), h.next.Element(h.name)...)
		for _, element := range batch {
			body = append(append(body, ",\n"...), element...)
			h.next.First, h.next.Prev = h.next.First+1, corvo.Chain(h.next.Prev, element)
		}
		if err := c.deliver(ctx, "agents", bearer(c.ingest), append(body, ']')); err != nil {
			return err
		}
	}
	return nil
}
