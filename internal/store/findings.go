package store

import (
	"context"

	"cairn/internal/event"
)

// The finding table is only an index of the events that change findings, and
// verify compares the two.
const findingColumns = "id, kind, source, sender, state, detail, evidence, opened_at, changed_at, position, acknowledged_by, note"

func findingFields(f *event.Finding) []any {
	return []any{
		&f.ID, &f.Kind, &f.Source, &f.Sender, &f.State, &f.Detail, (*[]byte)(&f.Evidence),
		(*timeField)(&f.OpenedAt), (*timeField)(&f.ChangedAt), &f.Position, &f.AcknowledgedBy, &f.Note,
	}
}

// Findings lists every finding, newest first.
func (s session) Findings(ctx context.Context) ([]event.Finding, error) {
	return list(ctx, s, findingFields, "select "+findingColumns+" from finding order by id desc")
}

// Finding returns one finding.
func (s session) Finding(ctx context.Context, id int64) (f event.Finding, err error) {
	err = s.one(ctx, "select "+findingColumns+" from finding where id = ?", []any{id}, findingFields(&f)...)
	return f, err
}

// LiveFindings returns the senders' findings that are not resolved.
func (tx *Tx) LiveFindings(ctx context.Context, keys []event.SenderKey) ([]event.Finding, error) {
	return lookup(ctx, tx.session, "finding", findingColumns, " and state <> 'resolved'", keys, senderKeyValues, findingFields)
}

// OpenFindings counts the open findings of each kind.
func (r *Reader) OpenFindings(ctx context.Context) (map[event.FindingKind]int, error) {
	counts := map[event.FindingKind]int{}
	var kind event.FindingKind
	var n int
	return counts, r.each(ctx, "select kind, count(*) from finding where state <> 'resolved' and state = 'open' group by kind",
		nil, []any{&kind, &n}, func() error { counts[kind] = n; return nil })
}

// PutFindings adds or replaces findings.
func (tx *Tx) PutFindings(ctx context.Context, findings []*event.Finding) error {
	return upsert(ctx, tx.session, "finding", findingColumns, 1, findings, func(f *event.Finding) []any {
		return []any{
			f.ID, f.Kind, f.Source, f.Sender, f.State, f.Detail, string(f.Evidence),
			f.OpenedAt, f.ChangedAt, f.Position, f.AcknowledgedBy, f.Note,
		}
	})
}
