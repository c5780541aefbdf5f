package archive

import (
	"cmp"
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// Each file's footer holds its format under this key.
const formatKey, format = "cairn.format", "1"

// A row is an event. The first of a delivery's rows also holds what else there is to
// that delivery.
type row struct {
	Position   int64  `parquet:"position,delta"`
	OccurredAt int64  `parquet:"occurred_at,timestamp(microsecond),delta"`
	ReceivedAt int64  `parquet:"received_at,timestamp(microsecond),delta"`
	Source     string `parquet:"source,dict"`
	Sender     string `parquet:"sender,dict"`
	ID         string `parquet:"id"`
	Type       string `parquet:"type,dict"`
	Actor      string `parquet:"actor,dict"`
	AUID       string `parquet:"auid,dict"`
	UID        string `parquet:"uid,dict"`
	Session    string `parquet:"session,dict"`
	Exe        string `parquet:"exe,dict"`
	IP         string `parquet:"ip,dict"`
	Target     string `parquet:"target,dict"`
	Outcome    string `parquet:"outcome,dict"`
	Text       string `parquet:"text"`
	Raw        []byte `parquet:"raw"`
	Month      int32  `parquet:"month,delta"`

	// The times again. What Trino makes of a timestamp depends on its settings.
	OccurredMicros int64  `parquet:"occurred_micros,delta"`
	ReceivedMicros int64  `parquet:"received_micros,delta"`
	DedupeKey      []byte `parquet:"dedupe_key,optional"`
	DedupeSum      []byte `parquet:"dedupe_sum,optional"`
	Delivery       int64  `parquet:"delivery,delta"`
	SpanStart      int64  `parquet:"span_start,delta"`
	SpanLength     int64  `parquet:"span_length,delta"`

	Kind    *string `parquet:"delivery_kind,optional,dict"`
	Via     *string `parquet:"delivery_via,optional,dict"`
	Headers *string `parquet:"delivery_headers,optional"`
	Nonce   []byte  `parquet:"delivery_nonce,optional"`
	Hash    []byte  `parquet:"delivery_hash,optional"`
	// Rest is the body without its events' bytes.
	Rest []byte `parquet:"delivery_rest,optional"`
}

// Schema is that of every file.
var Schema = parquet.NewSchema("event", parquet.SchemaOf(row{}))

func rowOf(e *event.Event) row {
	return row{
		Position: e.Position, OccurredAt: int64(e.OccurredAt), ReceivedAt: int64(e.ReceivedAt),
		Source: e.Source, Sender: e.Sender, ID: e.ID, Type: e.Type, Actor: e.Actor, AUID: e.AUID, UID: e.UID,
		Session: e.Session, Exe: e.Exe, IP: e.IP, Target: e.Target, Outcome: e.Outcome, Text: e.Text, Month: int32(e.Month),
		OccurredMicros: int64(e.OccurredAt), ReceivedMicros: int64(e.ReceivedAt), DedupeKey: orNull(e.DedupeKey), DedupeSum: orNull(e.DedupeSum),
		Delivery: e.Delivery, SpanStart: int64(e.Span.Start), SpanLength: int64(e.Span.Length),
	}
}

func orNull(d event.Digest) []byte {
	if d.IsZero() {
		return nil
	}
	return d[:]
}

func (r *row) event() event.Event {
	e := event.Event{
		Position: r.Position, OccurredAt: event.Time(r.OccurredMicros), ReceivedAt: event.Time(r.ReceivedMicros),
		Source: r.Source, Sender: r.Sender, ID: r.ID, Type: r.Type, Actor: r.Actor, AUID: r.AUID, UID: r.UID,
		Session: r.Session, Exe: r.Exe, IP: r.IP, Target: r.Target, Outcome: r.Outcome, Text: r.Text, Month: event.Month(r.Month),
		Delivery: r.Delivery, Span: event.Span{Start: int(r.SpanStart), Length: int(r.SpanLength)},
	}
	copy(e.DedupeKey[:], r.DedupeKey)
	copy(e.DedupeSum[:], r.DedupeSum)
	return e
}

// runLength counts the rows at the start that are of one delivery.
func runLength(rows []row) int {
	n := 1
	for n < len(rows) && rows[n].Delivery == rows[0].Delivery {
		n++
	}
	return n
}

// byStart returns the rows that have bytes, in the order of their body. They may overlap.
func byStart(run []row) (sorted []*row) {
	for i := range run {
		if len(run[i].Raw) > 0 {
			sorted = append(sorted, &run[i])
		}
	}
	slices.SortFunc(sorted, func(a, b *row) int { return cmp.Compare(a.SpanStart, b.SpanStart) })
	return sorted
}

// cut shares a delivery out among its rows, so that its body is stored once.
func cut(d *store.Delivery, run []row) {
	body := slices.Clone(d.Body)
	for i := range run {
		run[i].Raw, _ = event.Span{Start: int(run[i].SpanStart), Length: int(run[i].SpanLength)}.In(body)
	}
	rest, at := []byte{}, int64(0)
	for _, r := range byStart(run) {
		rest = append(rest, body[at:max(at, r.SpanStart)]...)
		at = max(at, r.SpanStart+r.SpanLength)
	}
	rest = append(rest, body[at:]...)
	first := &run[0]
	first.Kind, first.Via, first.Headers = new(d.Kind), new(string(d.Via)), new(d.Headers)
	first.Nonce, first.Hash, first.Rest = slices.Clone(d.Seal.Nonce), slices.Clone(d.Seal.Hash[:]), rest
}

var errNoFit = errors.New("the events' bytes do not fit their delivery")

// join undoes cut.
func join(run []row) (*store.Delivery, error) {
	first, sorted := &run[0], byStart(run)
	if first.Kind == nil || first.Via == nil || first.Headers == nil || len(first.Hash) != len(ledger.Hash{}) {
		return nil, store.ErrNoDelivery
	}
	size := len(first.Rest)
	for _, r := range sorted {
		size += len(r.Raw)
	}
	body, rest := make([]byte, 0, size), first.Rest
	for _, r := range sorted {
		gap := r.SpanStart - int64(len(body))
		if r.SpanStart < 0 || gap > int64(len(rest)) {
			return nil, errNoFit
		} else if gap > 0 {
			body, rest = append(body, rest[:gap]...), rest[gap:]
		}
		body = append(body, r.Raw[min(len(r.Raw), len(body)-int(r.SpanStart)):]...)
	}
	body = append(body, rest...)
	return &store.Delivery{
		Position: first.Delivery, ReceivedAt: event.Time(first.ReceivedMicros), Month: event.Month(first.Month),
		Kind: *first.Kind, Via: event.Via(*first.Via), Headers: *first.Headers,
		Seal: ledger.Seal{Nonce: first.Nonce, Hash: ledger.Hash(first.Hash)}, Size: len(body), Body: body,
	}, nil
}
