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
