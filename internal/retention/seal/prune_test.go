package seal_test

import (
	"errors"
	"net/url"
	"os"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/postgres"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

func TestRowsStayUnlessTheirSegmentReadsBack(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		deliver(tr, "a", 3, 5)
		sealer := tr.Sealer(5)
		for range 3 {
			_, err := sealer.SealNext(t.Context(), ledger.MaxPosition)
			must(t, err)
		}
		tr.DamageChunks(tr.Segments()[0], store.EventsFile)
		tr.DamageChunks(tr.Segments()[1], store.IndexOfEvents)
		pruned, err := sealer.Prune(t.Context())
		must(t, err)
		equal(t, "pruned", pruned, 1)
		equal(t, "rows", sendersRows(tr), 10)
	})
}

func withSplitRoles(t *testing.T) trail.Location {
	address := pgtest.Direct(t)
	parsed, err := url.Parse(address)
	must(t, err)
	name := parsed.Path[1:]
	roles := postgres.Roles{Database: name + "_split", Admin: name + "_admin", Writer: name + "_writer", Reader: name + "_reader"}
	pgtest.Psql(t, address, roles.SQL())
	as := func(role string) string {
		parsed.User, parsed.Path = url.User(role), roles.Database
		return parsed.String()
	}
	return trail.Location{Data: t.TempDir(), AdminDatabase: as(roles.Admin), Database: as(roles.Writer), ReadDatabase: as(roles.Reader)}
}

func TestTheWriterRoleSealsAndOnlyTheAdminRolePrunes(t *testing.T) {
	l := withSplitRoles(t)
	tr := trailtest.Open(t, l)
	tr.Location.AdminDatabase = ""
	tr.Start()
	deliver(tr, "a", 2, 5)
	outcome, err := sealAll(t, tr.Sealer(5))
	equal(t, "the writer may not prune", errors.Is(err, store.ErrNotOwner), true)
	equal(t, "sealed", outcome.Events, 10)
	equal(t, "rows", sendersRows(tr), 10)
	equal(t, "events", len(tr.Events("job")), 10)
	tr.MustVerify()

	tr.Location = l
	_, err = tr.Sealer(0).All(t.Context(), store.Shrink, func(_, _ int64) {})
	must(t, err)
	equal(t, "rows after the admin", sendersRows(tr), 0)
	equal(t, "events after the admin", len(tr.Events("job")), 10)
	tr.MustVerify()
}

func TestATrailServedWithJSONBIsNeverPruned(t *testing.T) {
	const indexes = "select count(*) from pg_indexes where indexname in ('audit_event_occurred', 'audit_event_sender', 'audit_event_actor', 'audit_event_auid')"
	tr := trailtest.Open(t, trail.Location{Data: t.TempDir(), Database: pgtest.URL(t)})
	deliver(tr, "before", 1, 5)
	equal(t, "indexes without the flag", tr.Number(indexes), 0)
	tr.Location.JSONB = true
	tr.Start()
	deliver(tr, "a", 1, 5)
	for _, flag := range []bool{false, true} {
		tr.Location.JSONB = flag
		tr.Start()
		outcome, err := sealAll(t, tr.Sealer(5))
		must(t, err)
		equal(t, "kept for psql", outcome.KeptForPsql, true)
		equal(t, "rows", sendersRows(tr), 10)
		equal(t, "indexes", tr.Number(indexes), 4)
		equal(t, "events", len(tr.Events("job")), 10)
		tr.MustVerify()
	}
	equal(t, "segments", spans(tr)[:2], []event.Range{{0, 4}, {5, 9}})
}

// room is the size of the SQLite file with its log, or of PostgreSQL's tables.
func room(t *testing.T, tr *trailtest.Trail) (size int64) {
	if tr.Location.Database != "" {
		return tr.Number("select sum(pg_total_relation_size(oid))::bigint from pg_class where relnamespace = current_schema()::regnamespace and relkind = 'r'")
	}
	tr.Tamper("pragma wal_checkpoint(truncate)")
	info, err := os.Stat(tr.Location.SQLitePath())
	must(t, err)
	return info.Size()
}

// halves reports whether sealing, with that way to reclaim room, leaves half of the room or less.
func halves(t *testing.T, tr *trailtest.Trail, how store.Reclaiming) bool {
	before := room(t, tr)
	_, err := tr.Sealer(0).All(t.Context(), how, func(_, _ int64) {})
	must(t, err)
	return room(t, tr) <= before/2
}

func TestRoomIsGivenBack(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		deliver(tr, "a", 10, 2000)
		equal(t, "halved", halves(t, tr, store.GiveBack), true)
		tr.MustVerify()
	})
}

// A vacuum after each segment leaves PostgreSQL's estimate of the live rows far too high.
func TestRoomIsGivenBackAfterItHasBeenReused(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		deliver(tr, "a", 10, 2000)
		sealer := tr.Sealer(16_000)
		_, sealErr := sealer.SealNext(t.Context(), ledger.MaxPosition)
		_, pruneErr := sealer.Prune(t.Context())
		must(t, errors.Join(sealErr, pruneErr, sealer.Reclaim(t.Context(), store.Reuse)))
		equal(t, "halved", halves(t, tr, store.GiveBack), true)
	})
}

func TestAnUpgradedFileGivesRoomBackOnceItIsShrunk(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Tamper("pragma auto_vacuum = none; vacuum") // as format 1 made it
	tr.Start()
	deliver(tr, "a", 5, 2000)
	equal(t, "halved without --shrink", halves(t, tr, store.GiveBack), false)
	equal(t, "halved with it", halves(t, tr, store.Shrink), true)
	deliver(tr, "b", 10, 2000)
	equal(t, "halved from then on", halves(t, tr, store.GiveBack), true)
	tr.MustVerify()
}
