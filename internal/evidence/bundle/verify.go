package bundle

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/source/check"
	"cairn/internal/store/custody"
)

// Trust is all that a check relies on. None of it comes from the bundle.
type Trust struct {
	Key ledger.Verifier
	// Witnesses must each have cosigned a tree that holds every event.
	Witnesses []ledger.Witness
}

// Verify checks the bundle in a zip or a folder. An error means that it could not, and
// says nothing about the bundle.
func Verify(ctx context.Context, path string, trust Trust) (*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	all, err := membersOf(file)
	return verdict(ctx, all, err, trust)
}

func verdict(ctx context.Context, all members, err error, trust Trust) (*Report, error) {
	c := &checker{Trust: trust, members: all, unread: maps.Clone(all), last: -1}
	if err == nil {
		err = c.run(ctx)
	}
	if found, ok := errors.AsType[flaw](err); ok {
		c.Flaw, err = string(found), nil
	}
	return &c.Report, err
}

type checker struct {
	Trust
	Report
	members, unread members
	epochs          []*epoch
	// last is the position of the line before, and events counts the lines.
	last, events int64
}

func (c *checker) run(ctx context.Context) error {
	if err := c.openManifest(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(c.members)) {
		if _, listed := c.Manifest.Files[name]; !listed && name != manifestName && name != signatureName {
			return flawf("%q was added: the manifest does not list it", check.Brief(name))
		}
	}
	if err := c.openEpochs(); err != nil {
		return err
	}
	for n := 1; n <= c.Manifest.Parts; n++ {
		if err := errors.Join(ctx.Err(), c.part(n)); err != nil {
			return err
		}
	}
	// The README, and whatever a later version adds.
	for _, name := range slices.Sorted(maps.Keys(c.Manifest.Files)) {
		if c.members[name] == nil || c.unread[name] != nil {
			if _, err := c.listed(name); err != nil {
				return err
			}
		}
	}
	if c.events != c.Manifest.Events {
		return flawf("it holds %d events, and its manifest says %d", c.events, c.Manifest.Events)
	}
	return c.checkWitnesses()
}

// openManifest parses nothing before the signature holds.
func (c *checker) openManifest() error {
	signature, err := c.members.read(signatureName, maxSignature)
	if err != nil {
		return err
	}
	text, err := c.members.read(manifestName, maxManifest)
	if err != nil {
		return err
	}
	if err := c.Key.CheckStatement(statementKind, text, string(signature)); err != nil {
		return flawf("%s is %v; it was changed, or that was not the trail's key when the bundle was made", manifestName, err)
	}
	var m Manifest
	if err = json.Unmarshal(text, &m); m.Version > version {
		return fmt.Errorf("the bundle is of version %d, and this Cairn knows only %d; use a newer Cairn", m.Version, version)
	} else if err != nil || m.Version != version || len(m.Epochs) == 0 {
		return flawf("%s is signed, but is not a manifest", manifestName)
	}
	c.Manifest = &m
	return nil
}

// listed returns a member, if it is as the manifest says.
func (c *checker) listed(name string) ([]byte, error) {
	want, listed := c.Manifest.Files[name]
	if !listed {
		return nil, flawf("the manifest does not list %s", name)
	}
	delete(c.unread, name)
	content, err := c.members.read(name, min(want.Size, maxMember))
	if err == nil && fileOf(content) != want {
		return nil, flawf("%s has changed: its hash is not the one signed", name)
	}
	return content, err
}

func (c *checker) openEpochs() error {
	end := int64(0)
	for _, listed := range c.Manifest.Epochs {
		name, e := checkpointName(listed.Start), &epoch{}
		note, err := c.listed(name)
		if err != nil {
			return err
		}
		if e.key, err = ledger.ParseVerifier(listed.Key); err == nil {
			e.Checkpoint, err = e.key.Open(string(note))
		}
		if err != nil {
			return flawf("%s: %v", name, err)
		} else if e.Start != listed.Start || e.Start < end || e.Trail() != c.Key.Trail() {
			return flawf("%s is of another epoch or trail", name)
		}
		c.epochs, end, c.Head = append(c.epochs, e), e.End(), e.Checkpoint
	}
	if _, err := c.Key.Open(c.Head.Note); err != nil {
		return flawf("the newest checkpoint is %v", err)
	}
	return nil
}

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

func (c *checker) part(n int) error {
	var events, deliveries cursor
	proofs, err := c.listed(proofsName(n))
	if err == nil {
		events.content, err = c.listed(eventsName(n))
	}
	if _, has := c.Manifest.Files[deliveriesName(n)]; has && err == nil {
		deliveries.content, err = c.listed(deliveriesName(n))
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
		if c.last, c.events = l.Position, c.events+1; l.Redaction != nil {
			err = c.hole(&l, &events)
		} else if _, err = c.proven(&l, &events); err == nil && l.Delivery != nil {
			err = c.delivery(&l, &deliveries)
		}
		if err != nil {
			return err
		}
	}
	if events.next != len(events.content) || deliveries.next != len(deliveries.content) {
		return flawf("part %d holds bytes that no proof covers", n)
	}
	return nil
}

// proven returns the bytes of a line whose proof holds.
func (c *checker) proven(l *line, events *cursor) ([]byte, error) {
	content, found := events.take(l.Bytes)
	e := holding(c.epochs, l.Position)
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
	e.needs = max(e.needs, p.Index+1)
	return content, nil
}

func (c *checker) hole(l *line, events *cursor) error {
	content, err := c.proven(l.Redaction, events)
	if err != nil {
		return err
	}
	var r custody.Redaction
	if columns := l.Redaction.Columns; columns["source"] != event.Own || columns["type"] != custody.Redacted ||
		json.Unmarshal(content, &r) != nil || r.Position != l.Position {
		return flawf("position %d is erased, and position %d is not its redaction", l.Position, l.Redaction.Position)
	}
	c.Redactions = append(c.Redactions, r)
	return nil
}

func (c *checker) delivery(l *line, deliveries *cursor) error {
	d := l.Delivery
	if d.Rewritten {
		c.Rewritten++
		return nil
	}
	if body, found := deliveries.take(d.Body); !found || ledger.SealDelivery(d.Nonce, d.Kind, d.Via, d.Headers, body).Hash != l.DeliveryHash {
		return flawf("the delivery of position %d is not the one signed", l.Position)
	}
	if headers, _ := url.ParseQuery(d.Headers); headers.Has(event.HeaderBlanked) {
		c.Blanked++
	}
	c.Deliveries++
	return nil
}

// checkWitnesses wants a cosignature that covers all the events of each epoch.
func (c *checker) checkWitnesses() error {
	for _, w := range c.Witnesses {
		for i, e := range c.epochs {
			if !needsWitness(c.epochs, i, c.events) {
				continue
			}
			var best *ledger.Cosignature
			for _, offered := range c.Manifest.Epochs[i].Cosignatures {
				switch seen, err := w.Open(offered.Checkpoint); {
				case err != nil: // another witness's
				case !ledger.CheckConsistency(offered.Hashes, e.Checkpoint, seen.Checkpoint):
					return flawf("the witness %s cosigned another history than that of %s", w, e.Origin)
				case best == nil || seen.Size > best.Size:
					best = &seen
				}
			}
			switch {
			case best == nil:
				return flawf("the witness %s has cosigned no checkpoint of %s in this bundle; check its key", w, e.Origin)
			case best.Size < e.needs:
				return flawf("the witness %s had not seen the events from position %d on; ask for a new bundle once it has", w, best.End())
			}
			c.Witnessed = append(c.Witnessed, Witnessed{w, *best})
		}
	}
	return nil
}
