-- +goose Up

-- Updating the only row of trail takes the ledger lock. The last four columns
-- are the uptime clock. Every length of time is in microseconds.
create table trail (
    only_row       integer primary key check (only_row = 1),
    key_hint       text        not null,
    touched_at     timestamptz not null,
    ticked_at      timestamptz,
    tick_interval  bigint      not null,
    uptime         bigint      not null,
    resumed_uptime bigint      not null
);
insert into trail values (1, '', now(), null, 0, 0, 0);

-- The newest signed checkpoint of each epoch. The last row is the head.
create table epoch (
    first_position bigint primary key,
    checkpoint     text not null
);

create table tile (
    epoch  bigint  not null,
    level  integer not null,
    number bigint  not null,
    hashes bytea   not null,
    primary key (epoch, level, number)
);
alter table tile alter hashes set storage external;

-- uptime is the uptime clock's reading when the month opened.
create table month (
    month          integer primary key,
    first_position bigint      not null,
    opened_at      timestamptz not null,
    uptime         bigint      not null
);

-- body is zstd frames, and frames says where each ends. It is stored as it is,
-- so that substr() reads one frame without the rest.
create table delivery (
    position    bigint      not null,
    received_at timestamptz not null,
    month       integer     not null,
    size        integer     not null,
    kind        text        not null,
    via         text        not null,
    headers     text        not null,
    nonce       bytea       not null,
    hash        bytea       not null,
    frames      bytea       not null,
    body        bytea       not null
) partition by list (month);
alter table delivery alter body set storage external;
-- A second body at a position could be served while verify checked the first.
create unique index delivery_position on delivery (position, month);
create index delivery_received on delivery (received_at, position);

-- Fixed-width columns come first, to spare padding. The collation makes order
-- and letter case independent of the server's locale. The writer hands out
-- positions under the lock, so no index needs to be unique.
create table audit_event (
    position    bigint      not null,
    occurred_at timestamptz not null,
    received_at timestamptz not null,
    delivery    bigint      not null,
    month       integer     not null,
    span_start  integer     not null,
    span_length integer     not null,
    dedupe_key  uuid,
    dedupe_sum  uuid,
    source      text collate "C" not null,
    sender      text collate "C" not null,
    id          text collate "C" not null,
    type        text collate "C" not null,
    actor       text collate "C" not null,
    auid        text collate "C" not null,
    uid         text collate "C" not null,
    session     text collate "C" not null,
    exe         text collate "C" not null,
    ip          text collate "C" not null,
    target      text collate "C" not null,
    outcome     text collate "C" not null,
    text        text collate "C" not null,
    event       jsonb
) partition by list (month);
create index audit_event_position on audit_event (position) with (fillfactor = 100);
create index audit_event_occurred on audit_event (occurred_at) with (fillfactor = 100);
-- Keys of one small size fill their pages; with names as keys they stay half empty.
create index audit_event_sender on audit_event (hashtext(sender), occurred_at) with (fillfactor = 100);
create index audit_event_actor on audit_event (hashtext(actor), occurred_at) with (fillfactor = 100);
create index audit_event_auid on audit_event (auid, occurred_at) with (fillfactor = 100);
create index audit_event_dedupe on audit_event (dedupe_key) where dedupe_key is not null;
create index audit_event_custody on audit_event (type)
    where source = 'cairn' and type in ('retention.dropped', 'retention.archived', 'retention.restored', 'hold.placed', 'hold.lifted', 'redaction');
create index audit_event_outage on audit_event (type) where source = 'cairn' and type in ('outage', 'outage.explained');

-- Of the events of a source and month of arrival whose column named field holds
-- value: how many occurred in an hour, and how many were received in it. Hours
-- count from 1970. The spare room lets a count change without touching the index.
create table rollup (
    hour     bigint  not null,
    occurred bigint  not null,
    received bigint  not null,
    month    integer not null,
    field    text collate "C" not null,
    source   text collate "C" not null,
    value    text collate "C" not null,
    primary key (field, hour, month, source, value)
) with (fillfactor = 70);

-- Which words may be in a block of 1,024 positions; see package sieve. Times are microseconds.
create table sieve (
    block          bigint primary key,
    first_occurred bigint not null,
    last_occurred  bigint not null,
    first_received bigint not null,
    last_received  bigint not null,
    bits           bytea  not null
);
alter table sieve alter bits set storage external;

create table sender (
    source        text collate "C" not null,
    sender        text collate "C" not null,
    first_seen_at timestamptz not null,
    last_seen_at  timestamptz,
    events        bigint not null,
    token         text   not null,
    highest_order bigint not null,
    seen_uptime   bigint not null,
    heartbeat     bigint not null,
    silent_at     timestamptz,
    retired_at    timestamptz,
    returned_at   timestamptz,
    primary key (source, sender)
) with (fillfactor = 50);

-- Refused credentials: at most a row for each source that was ever configured.
create table refusal (
    source      text collate "C" primary key,
    count       bigint      not null,
    last_at     timestamptz not null,
    last_reason text        not null,
    last_peer   text        not null
);

-- All before next_position is delivered. One instance at a time holds a sink.
create table sink (
    name            text collate "C" primary key,
    next_position   bigint not null,
    holder          text   not null,
    held_until      timestamptz,
    last_success_at timestamptz,
    last_error      text   not null,
    last_error_at   timestamptz,
    summarised_at   timestamptz
) with (fillfactor = 50);

-- The last checkpoint of an epoch that a witness cosigned on each day, counted from 1970.
-- witness is its key. Whoever relies on a row checks the signatures in its note.
create table cosignature (
    witness text collate "C" not null,
    epoch   bigint not null,
    day     bigint not null,
    note    text   not null,
    primary key (witness, epoch, day)
);

create table checker_state (
    source text collate "C" not null,
    sender text collate "C" not null,
    key    text collate "C" not null,
    value  bytea not null,
    primary key (source, sender, key)
);

-- An index of the events of type finding.*, each as of its latest change.
create table finding (
    id              bigint primary key,
    kind            text not null,
    source          text collate "C" not null,
    sender          text collate "C" not null,
    state           text not null,
    detail          text not null,
    evidence        text not null,
    opened_at       timestamptz not null,
    changed_at      timestamptz not null,
    position        bigint not null,
    acknowledged_by text not null,
    note            text not null
);
create index finding_live on finding (source, sender) where state <> 'resolved';

-- make_month lets the writer role add partitions without owning the tables. It
-- creates and then attaches, because CREATE TABLE ... PARTITION OF would wait
-- for every reader, with ingest queued behind it.
-- +goose StatementBegin
create function make_month(month integer) returns void
language plpgsql security definer set lock_timeout = '5s' as $$
declare
    parent text;
    child  text;
begin
    if month / 100 not between 1970 and 9999 or month % 100 not between 1 and 12 then
        raise exception 'not a month: %', month;
    end if;
    foreach parent in array array['delivery', 'audit_event'] loop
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
revoke all on function make_month from public;

-- Its caller must not be able to choose which tables those names mean.
-- +goose StatementBegin
do $$ begin
    execute format('alter function make_month set search_path = %I, pg_temp', current_schema());
end $$;
-- +goose StatementEnd
