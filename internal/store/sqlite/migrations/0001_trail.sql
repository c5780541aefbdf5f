-- The tables are those of PostgreSQL, whose migration explains them. Times are
-- microseconds since 1970 in UTC.

-- +goose Up
create table trail (
    only_row       integer primary key check (only_row = 1),
    key_hint       text    not null,
    touched_at     integer not null,
    ticked_at      integer,
    tick_interval  integer not null,
    uptime         integer not null,
    resumed_uptime integer not null
) strict;
insert into trail values (1, '', 0, null, 0, 0, 0);

create table epoch (
    first_position integer primary key,
    checkpoint     text not null
) strict;

create table tile (
    epoch  integer not null,
    level  integer not null,
    number integer not null,
    hashes blob    not null,
    primary key (epoch, level, number)
) strict;

create table month (
    month          integer primary key,
    first_position integer not null,
    opened_at      integer not null,
    uptime         integer not null
) strict;

create table delivery (
    position    integer primary key,
    received_at integer not null,
    month       integer not null,
    kind        text    not null,
    via         text    not null,
    headers     text    not null,
    nonce       blob    not null,
    hash        blob    not null,
    size        integer not null,
    frames      blob    not null,
    body        blob    not null
) strict;
create index delivery_received on delivery (received_at);

create table audit_event (
    position    integer primary key,
    occurred_at integer not null,
    received_at integer not null,
    delivery    integer not null,
    month       integer not null,
    span_start  integer not null,
    span_length integer not null,
    dedupe_key  blob,
    dedupe_sum  blob,
    source      text not null,
    sender      text not null,
    id          text not null,
    type        text not null,
    actor       text not null,
    auid        text not null,
    uid         text not null,
    session     text not null,
    exe         text not null,
    ip          text not null,
    target      text not null,
    outcome     text not null,
    text        text not null
) strict;
create index audit_event_occurred on audit_event (occurred_at);
create index audit_event_sender on audit_event (sender, occurred_at);
create index audit_event_actor on audit_event (actor, occurred_at);
create index audit_event_auid on audit_event (auid, occurred_at);
create index audit_event_dedupe on audit_event (dedupe_key) where dedupe_key is not null;
create index audit_event_custody on audit_event (type)
    where source = 'cairn' and type in ('retention.dropped', 'retention.archived', 'retention.restored', 'hold.placed', 'hold.lifted', 'redaction');
create index audit_event_outage on audit_event (type) where source = 'cairn' and type in ('outage', 'outage.explained');

create table rollup (
    hour     integer not null,
    occurred integer not null,
    received integer not null,
    month    integer not null,
    field    text    not null,
    source   text    not null,
    value    text    not null,
    primary key (field, hour, month, source, value)
) strict, without rowid;

create table sieve (
    block          integer primary key,
    first_occurred integer not null,
    last_occurred  integer not null,
    first_received integer not null,
    last_received  integer not null,
    bits           blob    not null
) strict;

create table sender (
    source        text    not null,
    sender        text    not null,
    first_seen_at integer not null,
    last_seen_at  integer,
    events        integer not null,
    token         text    not null,
    highest_order integer not null,
    seen_uptime   integer not null,
    heartbeat     integer not null,
    silent_at     integer,
    retired_at    integer,
    returned_at   integer,
    primary key (source, sender)
) strict, without rowid;

create table refusal (
    source      text primary key,
    count       integer not null,
    last_at     integer not null,
    last_reason text    not null,
    last_peer   text    not null
) strict;

create table sink (
    name            text primary key,
    next_position   integer not null,
    holder          text    not null,
    held_until      integer,
    last_success_at integer,
    last_error      text    not null,
    last_error_at   integer,
    summarised_at   integer
) strict;

create table cosignature (
    witness text    not null,
    epoch   integer not null,
    day     integer not null,
    note    text    not null,
    primary key (witness, epoch, day)
) strict;

create table checker_state (
    source text not null,
    sender text not null,
    key    text not null,
    value  blob not null,
    primary key (source, sender, key)
) strict;

create table finding (
    id              integer primary key,
    kind            text    not null,
    source          text    not null,
    sender          text    not null,
    state           text    not null,
    detail          text    not null,
    evidence        text    not null,
    opened_at       integer not null,
    changed_at      integer not null,
    position        integer not null,
    acknowledged_by text    not null,
    note            text    not null
) strict;
create index finding_live on finding (source, sender) where state <> 'resolved';
