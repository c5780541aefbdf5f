package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"net/url"

	jsonv2 "github.com/go-json-experiment/json"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/custody"
)

// A cursor hands out a member's bytes in order, so that none of them goes unproven.
type cursor struct {
	content []byte
	next    int
}

func (c *cursor) take(p place) ([]byte, bool) {
	content, ok := p.in(c.content)
	end := p.Offset + p.Length
	if !ok || p.Offset != c.next || end == len(c.content) || c.content[end] != '\n' {
		return nil, false
	}
	c.next = end + 1
	return content, true
}

func (c *checker) checkPart(n int) error {
	var events, deliveries cursor
	proofs, err := c.readListed(proofsName(n))
	if err == nil {
		events.content, err = c.readListed(eventsName(n))
	}
	if _, has := c.Manifest.Files[deliveriesName(n)]; has && err == nil {
		deliveries.content, err = c.readListed(deliveriesName(n))
	}
	if err != nil {
		return err
	}
	for text := range bytes.Lines(proofs) {
		var l line
		// This refuses a repeated name, which two readers could take differently.
		if err := jsonv2.Unmarshal(text, &l); err != nil || l.Position <= c.last {
			return flawf("%s has a line that is unreadable or out of order, after position %d", proofsName(n), c.last)
		}
		c.last = l.Position
		c.events++
		if err := c.checkLine(&l, &events, &deliveries); err != nil {
			return err
		}
	}
	if events.next != len(events.content) || deliveries.next != len(deliveries.content) {
		return flawf("part %d holds bytes that no proof covers", n)
	}
	return nil
}

func (c *checker) checkLine(l *line, events, deliveries *cursor) error {
	if l.Redaction != nil {
		return c.checkRedacted(l, events)
	}
	if _, err := c.checkProof(l, events); err != nil {
		return err
	}
	if l.Delivery == nil {
		return nil
	}
	return c.checkDelivery(l, deliveries)
}

// checkProof returns the bytes of a line whose proof holds.
func (c *checker) checkProof(l *line, events *cursor) ([]byte, error) {
	content, found := events.take(l.Bytes)
	e := epochOf(c.epochs, l.Position)
	if !found || e == nil {
		return nil, flawf("position %d has no bytes, or no checkpoint", l.Position)
	}
	p := ledger.Inclusion{
		Version: 1, Position: l.Position, Index: l.Position - e.Start, Salt: l.Salt, EventHash: sha256.Sum256(content),
		DeliveryHash: l.DeliveryHash, Columns: l.Columns, Hashes: l.Hashes,
	}
	if err := p.Check(e.Checkpoint, content); err != nil {
		return nil, flawf("position %d: %v", l.Position, err)
	}
	e.neededSize = max(e.neededSize, p.Index+1)
	return content, nil
}

func (c *checker) checkRedacted(l *line, events *cursor) error {
	content, err := c.checkProof(l.Redaction, events)
	if err != nil {
		return err
	}
	var r custody.Redaction
	columns := l.Redaction.Columns
	isRedaction := columns["source"] == event.Own && columns["type"] == custody.Redacted
	err = json.Unmarshal(content, &r)
	if !isRedaction || err != nil || r.Position != l.Position {
		return flawf("position %d is erased, and position %d is not its redaction", l.Position, l.Redaction.Position)
	}
	c.Redactions = append(c.Redactions, r)
	return nil
}

func (c *checker) checkDelivery(l *line, deliveries *cursor) error {
	d := l.Delivery
	if d.Rewritten {
		c.Rewritten++
		return nil
	}
	body, found := deliveries.take(d.Body)
	if !found || ledger.SealDelivery(d.Nonce, d.Kind, d.Via, d.Headers, body).Hash != l.DeliveryHash {
		return flawf("the delivery of position %d is not the one signed", l.Position)
	}
	if headers, _ := url.ParseQuery(d.Headers); headers.Has(event.HeaderBlanked) {
		c.Blanked++
	}
	c.Deliveries++
	return nil
}
