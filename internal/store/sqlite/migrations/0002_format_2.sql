-- +goose Up
create table row_index (
    page    integer primary key,
    content blob not null
) strict;

create table scratch_lock (
    only_row integer primary key check (only_row = 1),
    taken_at integer not null
) strict;
alter table trail drop column touched_at;

delete from trail where not exists (select 1 from epoch);

create table segment (
    id          integer primary key,
    description text not null
) strict;

create table segment_chunk (
    segment integer not null,
    month   integer not null,
    file    integer not null,
    number  integer not null,
    bytes   blob    not null,
    primary key (segment, file, number)
) strict;

create table dropped_source (
    month     integer not null,
    source    text    not null,
    positions blob    not null,
    primary key (month, source)
) strict;

drop table rollup;
drop table sieve;
drop index delivery_received;
drop index audit_event_occurred;
drop index audit_event_sender;
drop index audit_event_actor;
drop index audit_event_auid;

drop index audit_event_custody;
create index audit_event_custody on audit_event ((position + 0))
    where source = 'cairn' and type in ('retention.dropped', 'retention.archived', 'retention.restored', 'hold.placed', 'hold.lifted', 'redaction');
