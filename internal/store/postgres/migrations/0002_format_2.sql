-- +goose Up

-- The pages of the index that authenticates every other table but the events, the tiles
-- and the checkpoints; see package rowindex. Page 0 is the signed statement of its head.
create table row_index (
    page    bigint primary key,
    content bytea not null
) with (fillfactor = 50);
alter table row_index alter content set storage external;

-- Writing the only row of scratch_lock takes the ledger lock. Format 1 took it by writing
-- trail.touched_at, so an instance of that format which still runs can commit nothing more.
create table scratch_lock (
    only_row integer primary key check (only_row = 1),
    taken_at timestamptz not null
);
alter table trail drop column touched_at;

-- In a new trail, the first commit writes this row, with its entry in the index.
delete from trail where not exists (select 1 from epoch);

-- The catalogue of segments. description is the JSON of the event segment.sealed at position id.
create table segment (
    id          bigint primary key,
    description text not null
);

-- The files of the segments, in pieces of 32 KiB. file is 0 for the events and 1 for their index.
create table segment_chunk (
    segment bigint  not null,
    month   integer not null,
    file    integer not null,
    number  integer not null,
    bytes   bytea   not null,
    primary key (segment, file, number, month)
) partition by list (month);
alter table segment_chunk alter bytes set storage external;

-- The positions that a source has left by retention, as a bitmap whose hash a retention event signs.
create table dropped_source (
    month     integer not null,
    source    text    not null,
    positions bytea   not null,
    primary key (month, source)
);

drop table rollup;
drop table sieve;
drop index delivery_received;

-- Every search asks for the newest custody event, and there may be very many redactions. The "+ 0"
-- leaves a planner no other index by which to order them.
drop index audit_event_custody;
create index audit_event_custody on audit_event ((position + 0))
    where source = 'cairn' and type in ('retention.dropped', 'retention.archived', 'retention.restored', 'hold.placed', 'hold.lifted', 'redaction');

-- Only psql uses these indexes now, and so only a trail that is served with --jsonb keeps them.
-- +goose StatementBegin
do $$ begin
    if not exists (select from audit_event where event is not null) then
        drop index audit_event_occurred, audit_event_sender, audit_event_actor, audit_event_auid;
    end if;
end $$;
-- +goose StatementEnd

-- A month now has a third partition.
-- +goose StatementBegin
create or replace function make_month(month integer) returns void
language plpgsql security definer set lock_timeout = '5s' as $$
declare
    parent text;
    child  text;
begin
    if month / 100 not between 1970 and 9999 or month % 100 not between 1 and 12 then
        raise exception 'not a month: %', month;
    end if;
    foreach parent in array array['delivery', 'audit_event', 'segment_chunk'] loop
        child := parent || '_' || month;
        continue when to_regclass(child) is not null;
        execute format('lock table only %I in share update exclusive mode', parent);
        continue when to_regclass(child) is not null;
        execute format('create table %I (like %I including storage)', child, parent);
        execute format('alter table %I attach partition %I for values in (%s)', parent, child, month);
    end loop;
end
$$;
-- +goose StatementEnd

-- Its caller must not be able to choose which tables those names mean.
-- +goose StatementBegin
do $$ begin
    execute format('alter function make_month set search_path = %I, pg_temp', current_schema());
end $$;
-- +goose StatementEnd
