package bundle

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/klauspost/compress/flate"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/store"
)

// A Source is a trail that bundles are made from.
type Source struct {
	Trail Trail
	// Events is what is searched, which may take in the archive.
	Events *search.View
	Key    ledger.Verifier
	// Sign is the writer's SignStatement.
	Sign func(kind string, body []byte) (string, error)
	// Cosign, if set, gives the witnesses a moment to catch up.
	Cosign func(context.Context)
	// Sound, if set, reports whether the part of the trail that was searched is undamaged. It is
	// called once the matches are written.
	Sound func(context.Context) (bool, error)
}

// A Request asks for a bundle.
type Request struct {
	search.Request
	// Q is the query as it was written, and By who asked.
	Q, By      string
	Warnings   []string
	Deliveries bool
}

func (r Request) question() Question {
	text := func(t *event.Time) *string {
		if t == nil {
			return nil
		}
		return new(t.String())
	}
	q := Question{Q: r.Q, From: text(r.From), To: text(r.To), Clock: "occurred", Deliveries: r.Deliveries}
	if r.Clock == event.Received {
		q.Clock = "received"
	}
	return q
}

// A maker writes one bundle.
type maker struct {
	Source
	ctx      context.Context
	zip      *zip.Writer
	manifest Manifest
	epochs   []*epoch

	// These are the members of the part that is being filled.
	events, proofs, deliveries bytes.Buffer
	// delivery is the position of the last one that was added.
	delivery int64
	// These are read when they are first needed. restated is what the record of retention tells of.
	redactions map[erasure]*search.Record
	restated   map[erasure]bool
	erased     *erased
	// unsigned holds the matches that are left out because no checkpoint covers them.
	unsigned event.Ranges
	// unexplained holds the redacted matches whose redaction event has left the database, or is
	// outside the reader's sources.
	unexplained event.Ranges
	// withheld holds the matches whose bytes the reader may not see.
	withheld event.Ranges
	// bodyWithheld holds the matches whose whole delivery the reader may not see.
	bodyWithheld event.Ranges
}

var errPastEnd = errors.New("past the end")

// Write streams the bundle of every match that was stored when it began. It checks each
// proof as it makes it, and fails on a match that it cannot prove. The signature
// comes last, so what was written before an error can never verify.
func (s Source) Write(ctx context.Context, w io.Writer, r Request) error {
	// The end, the cosignatures and the checkpoints are read in this order, so that each covers
	// at least as much of the trail as the one before.
	end, err := s.Trail.End(ctx)
	if err != nil {
		return err
	}
	if s.Cosign != nil {
		s.Cosign(ctx)
	}
	cosignatures, err := s.Trail.Cosignatures(ctx)
	if err != nil {
		return err
	}
	epochs, err := s.epochs(ctx)
	if err != nil {
		return err
	}

	m := &maker{Source: s, ctx: ctx, zip: newZip(w), epochs: epochs, delivery: -1, manifest: Manifest{
		Version: version, MadeAt: event.At(time.Now()), MadeBy: r.By, Question: r.question(), End: end,
		Sources: s.Events.Sources(), Warnings: append([]string{}, r.Warnings...), Files: map[string]File{},
	}}
	if err := m.addListed(readmeName, readme); err != nil {
		return err
	}
	if err := search.Each(ctx, s.Events, r.Request, m.add); err != nil && !errors.Is(err, errPastEnd) {
		return err
	}
	return m.finish(cosignatures)
}

func newZip(w io.Writer) *zip.Writer {
	archive := zip.NewWriter(w)
	// One compressor serves each member in turn. It cannot fail at this level.
	compressor, _ := flate.NewWriter(nil, flate.DefaultCompression)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	return archive
}

func (m *maker) add(r search.Record) error {
	if r.Position >= m.manifest.End {
		return errPastEnd
	}
	e := epochOf(m.epochs, r.Position)
	if e == nil {
		m.unsigned.Add(r.Position, r.Position)
		return nil
	}
	if r.Omitted == search.Withheld {
		m.withheld.Add(r.Position, r.Position)
		return nil
	}
	l, err := m.lineOf(e, r)
	if err != nil || l == nil {
		return err
	}
	text, err := jsonv2.Marshal(l, jsonv2.Deterministic(true))
	if err != nil {
		return err
	}
	appendLine(&m.proofs, text)
	m.manifest.Events++
	if m.events.Len()+m.proofs.Len()+m.deliveries.Len() > partBytes {
		return m.endPart()
	}
	return nil
}

// lineOf adds the bytes of a match and, if that was asked for, of its delivery.
func (m *maker) lineOf(e *epoch, r search.Record) (*line, error) {
	if r.IsRedacted() {
		return m.redactedLine(r)
	}
	if err := m.refuseIfErased(r); err != nil {
		return nil, err
	}
	l, err := m.addEvent(e, r)
	if err != nil || !m.manifest.Question.Deliveries {
		return l, err
	}
	if r.BodyWithheld {
		m.bodyWithheld.Add(r.Position, r.Position)
	} else if r.Delivery != m.delivery {
		m.delivery = r.Delivery
		l.Delivery, err = m.wholeDelivery(r)
	}
	return l, err
}

func (m *maker) addEvent(e *epoch, r search.Record) (*line, error) {
	l, err := e.prove(r)
	if err == nil {
		l.Bytes = appendLine(&m.events, r.Bytes)
	}
	return l, err
}

func appendLine(member *bytes.Buffer, content []byte) place {
	at := place{member.Len(), len(content)}
	member.Write(content)
	member.WriteByte('\n')
	return at
}

func (m *maker) endPart() error {
	if m.proofs.Len() == 0 {
		return nil
	}
	m.manifest.Parts++
	n := m.manifest.Parts
	err := errors.Join(m.addListed(eventsName(n), m.events.Bytes()), m.addListed(proofsName(n), m.proofs.Bytes()))
	if err == nil && m.deliveries.Len() > 0 {
		err = m.addListed(deliveriesName(n), m.deliveries.Bytes())
	}
	m.events.Reset()
	m.proofs.Reset()
	m.deliveries.Reset()
	return err
}

func (m *maker) finish(cosignatures []store.Cosignature) error {
	if err := m.endPart(); err != nil {
		return err
	}
	if err := m.addEpochs(cosignatures); err != nil {
		return err
	}
	if err := m.warnOfDamage(); err != nil {
		return err
	}
	m.warnOfOmissions()
	manifest, err := json.MarshalIndent(m.manifest, "", "  ")
	if err != nil {
		return err
	}
	manifest = append(manifest, '\n')
	signature, err := m.Sign(statementKind, manifest)
	if err != nil {
		return err
	}
	if err := m.addMember(manifestName, manifest, maxManifest); err != nil {
		return err
	}
	if err := m.addMember(signatureName, []byte(signature), maxSignature); err != nil {
		return err
	}
	return m.zip.Close()
}

// addEpochs lists each epoch in the manifest, with its cosignatures, and adds its checkpoint.
func (m *maker) addEpochs(cosignatures []store.Cosignature) error {
	for i, e := range m.epochs {
		listed := Epoch{Start: e.Start, Key: e.key.String(), Break: e.breakText, Cosignatures: []Cosignature{}}
		if needsWitness(m.epochs, i, m.manifest.Events) {
			picked, err := e.pickCosignatures(cosignatures, m.Trail.Tiles(m.ctx, e.Start))
			if err != nil {
				return err
			}
			listed.Cosignatures = picked
		}
		m.manifest.Epochs = append(m.manifest.Epochs, listed)
		if err := m.addListed(checkpointName(e.Start), []byte(e.Note)); err != nil {
			return err
		}
	}
	return nil
}

// addListed writes a member that the manifest names.
func (m *maker) addListed(name string, content []byte) error {
	m.manifest.Files[name] = fileOf(content)
	return m.addMember(name, content, maxMember)
}

func (m *maker) addMember(name string, content []byte, limit int) error {
	if len(content) > limit {
		return fmt.Errorf("%s would hold over %d bytes, which no checker unpacks; narrow the query", name, limit)
	}
	file, err := m.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: m.manifest.MadeAt.Std()})
	if err == nil {
		_, err = file.Write(content)
	}
	return err
}
