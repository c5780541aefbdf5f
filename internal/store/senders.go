package store

import (
	"context"
	"time"

	"cairn/internal/event"
)

// A Sender is a row of the sender table, which changes in the same transaction
// as the sender's events.
type Sender struct {
	event.SenderKey
	FirstSeenAt event.Time `json:"first_seen_at"`
	// LastSeenAt is the time of the last delivery, even one with nothing new. An
	// import does not move it.
	LastSeenAt event.Time `json:"last_seen_at"`
	Events     int64      `json:"events"`
	// Token names the credential of the last delivery.
	Token string `json:"token"`
	// HighestOrder is at least the order of every stored event of this sender, so
	// that an event above it is new without a look at the index.
	HighestOrder int64 `json:"-"`

	// SeenUptime is LastSeenAt on the uptime clock.
	SeenUptime time.Duration `json:"-"`
	// Heartbeat is the interval that the last heartbeat gave, if there was one.
	Heartbeat time.Duration `json:"-"`
	// SilentAt is set while the sender has a live silent finding, to when it opened.
	SilentAt event.Time `json:"-"`
	// RetiredAt is set until the sender is reinstated. ReturnedAt is the time of
	// its first delivery since.
	RetiredAt  event.Time `json:"retired_at"`
	ReturnedAt event.Time `json:"returned_at"`
}

// Retired reports whether the sender was retired and has not delivered since.
func (s *Sender) Retired() bool { return s.RetiredAt != 0 && s.ReturnedAt == 0 }

const senderColumns = "source, sender, first_seen_at, last_seen_at, events, token, highest_order, " +
	"seen_uptime, heartbeat, silent_at, retired_at, returned_at"

func senderFields(s *Sender) []any {
	return []any{
		&s.Source, &s.Sender, (*timeField)(&s.FirstSeenAt), (*timeField)(&s.LastSeenAt), &s.Events, &s.Token, &s.HighestOrder,
		(*durationField)(&s.SeenUptime), (*durationField)(&s.Heartbeat),
		(*timeField)(&s.SilentAt), (*timeField)(&s.RetiredAt), (*timeField)(&s.ReturnedAt),
	}
}

func senderKeyValues(k event.SenderKey) []any { return []any{k.Source, k.Sender} }

// lookup returns the rows of table that belong to keys and meet the condition and.
func lookup[K, T any](ctx context.Context, s session, table, columns, and string, keys []K, values func(K) []any, fields func(*T) []any) ([]T, error) {
	var found []T
	err := inBatches(keys, values, func(marks string, args []any) error {
		// SQLite keeps the order of a cross join, so it looks each key up.
		rows, err := list(ctx, s, fields, "select "+columns+" from (values "+marks+") as wanted cross join "+table+
			" where source = wanted.column1 and sender = wanted.column2"+and, args...)
		found = append(found, rows...)
		return err
	})
	return found, err
}

// SendersAmong returns those of the senders that exist.
func (tx *Tx) SendersAmong(ctx context.Context, keys []event.SenderKey) ([]Sender, error) {
	return lookup(ctx, tx.session, "sender", senderColumns, "", keys, senderKeyValues, senderFields)
}

// Senders lists every sender.
func (s session) Senders(ctx context.Context) ([]Sender, error) {
	return list(ctx, s, senderFields, "select "+senderColumns+" from sender order by source, sender")
}

// AnyDelivered reports whether a sender has ever delivered, as against being imported.
func (tx *Tx) AnyDelivered(ctx context.Context) (some bool, err error) {
	err = tx.one(ctx, "select exists (select 1 from sender where last_seen_at is not null)", nil, &some)
	return some, err
}

// EachUnheard visits the senders that could fall silent, and have not delivered
// since an uptime. It fills in only the key, SeenUptime and Heartbeat. It scans,
// because an index on seen_uptime would be paid for by every delivery.
func (tx *Tx) EachUnheard(ctx context.Context, since time.Duration, visit func(*Sender)) error {
	var s Sender
	return tx.each(ctx, `
		select source, sender, seen_uptime, heartbeat from sender
		where seen_uptime <= ? and last_seen_at is not null and silent_at is null and (retired_at is null or returned_at is not null)`,
		[]any{since}, []any{&s.Source, &s.Sender, (*durationField)(&s.SeenUptime), (*durationField)(&s.Heartbeat)},
		func() error { visit(&s); return nil })
}

// SilentSenders lists the senders that have a live silent finding.
func (tx *Tx) SilentSenders(ctx context.Context) ([]Sender, error) {
	return list(ctx, tx.session, senderFields, "select "+senderColumns+" from sender where silent_at is not null")
}

// PutSenders adds or replaces senders.
func (tx *Tx) PutSenders(ctx context.Context, senders []*Sender) error {
	return upsert(ctx, tx.session, "sender", senderColumns, 2, senders, func(s *Sender) []any {
		return []any{
			s.Source, s.Sender, s.FirstSeenAt, orNull(s.LastSeenAt), s.Events, s.Token, s.HighestOrder,
			s.SeenUptime, s.Heartbeat, orNull(s.SilentAt), orNull(s.RetiredAt), orNull(s.ReturnedAt),
		}
	})
}
