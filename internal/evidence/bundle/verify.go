package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"cairn/internal/ledger"
	"cairn/internal/source/check"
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
		if err := errors.Join(ctx.Err(), c.checkPart(n)); err != nil {
			return err
		}
	}
	// The README, and whatever a later version adds.
	for _, name := range slices.Sorted(maps.Keys(c.Manifest.Files)) {
		if c.members[name] == nil || c.unread[name] != nil {
			if _, err := c.readListed(name); err != nil {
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
	err = json.Unmarshal(text, &m)
	if m.Version > version {
		return fmt.Errorf("the bundle is of version %d, and this Cairn knows only %d; use a newer Cairn", m.Version, version)
	}
	if err != nil || m.Version != version || len(m.Epochs) == 0 {
		return flawf("%s is signed, but is not a manifest", manifestName)
	}
	c.Manifest = &m
	return nil
}

// readListed returns a member, if it is as the manifest says.
func (c *checker) readListed(name string) ([]byte, error) {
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
		note, err := c.readListed(name)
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
		c.epochs = append(c.epochs, e)
		c.Head = e.Checkpoint
		end = e.End()
	}
	if _, err := c.Key.Open(c.Head.Note); err != nil {
		return flawf("the newest checkpoint is %v", err)
	}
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
				seen, err := w.Open(offered.Checkpoint)
				switch {
				case err != nil: // It is another witness's.
				case !ledger.CheckConsistency(offered.Hashes, e.Checkpoint, seen.Checkpoint):
					return flawf("the witness %s cosigned another history than that of %s", w, e.Origin)
				case best == nil || seen.Size > best.Size:
					best = &seen
				}
			}
			switch {
			case best == nil:
				return flawf("the witness %s has cosigned no checkpoint of %s in this bundle; check its key", w, e.Origin)
			case best.Size < e.neededSize:
				return flawf("the witness %s had not seen the events from position %d on; ask for a new bundle once it has", w, best.End())
			}
			c.Witnessed = append(c.Witnessed, Witnessed{w, *best})
		}
	}
	return nil
}
