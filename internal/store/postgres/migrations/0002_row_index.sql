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
