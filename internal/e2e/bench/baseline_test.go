package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"cairn/internal/event"
	"cairn/internal/source"
)

// The baseline is one jsonb row for each event, in monthly partitions, with seven indexes.
const baselineSchema = `
	create table audit_event (
		id text not null, occurred_at timestamptz not null, received_at timestamptz not null default now(),
		host text not null, record_type text, actor text, auid text, uid text, session text, exe text, result text,
		args_text text, event jsonb not null, primary key (id, occurred_at)
	) partition by range (occurred_at);
	create table earlier partition of audit_event for values from (minvalue) to (date_trunc('month', now()));
	create table this_month partition of audit_event for values from (date_trunc('month', now())) to (maxvalue);
	create index on audit_event (occurred_at);
	create index on audit_event (received_at);
	create index on audit_event (host, occurred_at);
	create index on audit_event (actor, occurred_at);
	create index on audit_event (auid, occurred_at);
	create index on audit_event (record_type, occurred_at)`

// One statement takes a whole batch, which is the quickest way to have ON CONFLICT.
const baselineInsert = `
	insert into audit_event (occurred_at, event, id, host, record_type, actor, auid, uid, session, exe, result, args_text)
	select * from unnest($1::timestamptz[], $2::jsonb[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[],
		$8::text[], $9::text[], $10::text[], $11::text[], $12::text[])
	on conflict (id, occurred_at) do nothing`

// startBaseline serves it behind HTTP, with Cairn's own parser to find the columns.
func startBaseline(b *testing.B, database string, kind source.Kind) (target, *pgxpool.Pool) {
	pool, err := pgxpool.New(b.Context(), database+"&pool_max_conns=4")
	must(b, err)
	b.Cleanup(pool.Close)
	_, err = pool.Exec(b.Context(), baselineSchema)
	must(b, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead))
		_, _ = body.ReadFrom(r.Body)
		events, err := kind.Read(&event.Delivery{Body: body.Bytes()}, 100_000)
		if err == nil {
			var times []time.Time
			var whole [][]byte
			var columns [10][]string
			for _, e := range events {
				times, whole = append(times, e.OccurredAt.Std()), append(whole, body.Bytes()[e.Span.Start:e.Span.End()])
				for i, value := range [...]string{e.ID, e.Sender, e.Type, e.Actor, e.AUID, e.UID, e.Session, e.Exe, e.Outcome, e.Text} {
					columns[i] = append(columns[i], event.Clean(value))
				}
			}
			args := []any{times, whole}
			for _, column := range columns {
				args = append(args, column)
			}
			_, err = pool.Exec(r.Context(), baselineInsert, args...)
		}
		if err != nil {
			http.Error(w, fmt.Sprint(err), http.StatusInternalServerError)
		}
	}))
	b.Cleanup(server.Close)
	return target{server.URL, array}, pool
}
