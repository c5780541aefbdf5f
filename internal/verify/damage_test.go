package verify_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/frames"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

// threeDeliveries fills positions 0 to 2, 3 to 5 and 6 to 8.
func threeDeliveries(tr *trailtest.Trail) (restore func()) {
	for first := 0; first < 9; first += 3 {
		send(tr, first, first+2)
	}
	return backup(tr, "saved_")
}

func TestAnEditOfEachColumn(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		restore := threeDeliveries(tr)
		tick, digest := " + 1", "randomblob(16)"
		if onPostgres(tr) {
			tick, digest = " + interval '1 microsecond'", "gen_random_uuid()"
			tr.Tamper("select make_month(200001)")
		}
		changed, bad := damage{at(event.FaultChanged, 4, 4)}, damage{at(event.FaultBadBytes, 3, 5)}
		both := damage{at(event.FaultBadBytes, 3, 5), at(event.FaultChanged, 3, 5)}
		events := map[string]damage{
			"occurred_at = occurred_at" + tick: changed,
			"received_at = received_at" + tick: changed,
			"dedupe_key = " + digest:           changed,
			"dedupe_sum = " + digest:           changed,
			"dedupe_key = null":                changed,
			"month = 200001":                   changed,
			"span_start = span_start + 1":      changed,
			"span_length = 0":                  changed,
			"delivery = 0":                     changed,
			"delivery = 77":                    {at(event.FaultBadBytes, 4, 4)},
			"span_start = -1":                  {at(event.FaultBadBytes, 4, 4)},
			"position = 20":                    {at(event.FaultMissing, 4, 4), at(event.FaultInserted, 20, 20)},
		}
		if !onPostgres(tr) {
			events["month = 1 << 40"] = changed
		}
		for _, c := range event.Columns {
			events[c.Name+" = "+c.Name+" || ' '"] = changed
		}
		deliveries := map[string]damage{
			"position = 77": append(slices.Clone(bad), at(event.FaultStrayDelivery, 77, 77)), "received_at = received_at" + tick: bad, "month = 200001": bad,
			"kind = 'json'": bad, "via = 'import'": bad, "headers = 'a=b'": bad,
			"size = size + 1": bad, "frames = nonce": bad, "body = nonce": bad,
			"nonce = hash": both, "hash = nonce": both,
		}
		for statement, edits := range map[string]map[string]damage{
			"update audit_event set %s where position = 4": events,
			"update delivery set %s where position = 3":    deliveries,
		} {
			for edit, want := range edits {
				tr.Tamper(fmt.Sprintf(statement, edit))
				expect(t, fmt.Sprintf(statement, edit), tr.Verify(), want)
				restore()
			}
		}
		if r := tr.Verify(); !r.OK() || r.Sound != 9 {
			t.Errorf("the untouched trail: %+v", r)
		}
	})
}

func TestRepackedBytes(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		threeDeliveries(tr)
		_, d, err := tr.Reader.Bytes(t.Context(), &tr.Events("id:4")[0])
		must(t, err)
		body := bytes.Replace(trailtest.Array(trailtest.Jobs("web1", 3, 5)...), []byte("job 4"), []byte("job X"), 1)
		packed, index := frames.Pack(body)
		tr.Tamper("update delivery set body = $1, frames = $2 where position = 3", packed, []byte(index))
		expect(t, "repacked", tr.Verify(), damage{at(event.FaultBadBytes, 3, 5), at(event.FaultChanged, 4, 4)})

		seal := ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, body)
		tr.Tamper("update delivery set hash = $1 where position = 3", seal.Hash[:])
		expect(t, "hashed again", tr.Verify(), damage{at(event.FaultChanged, 3, 5)})
	})
}

func TestDeletedAndInsertedRows(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		restore := threeDeliveries(tr)
		for where, want := range map[string]damage{
			"position in (0, 4, 5)": {at(event.FaultMissing, 0, 0), at(event.FaultMissing, 4, 5)},
			"position >= 6":         {at(event.FaultMissing, 6, 8)},
			"true":                  {at(event.FaultMissing, 0, 8)},
		} {
			tr.Tamper("delete from audit_event where " + where)
			expect(t, where, tr.Verify(), want)
			restore()
		}
		positions := []int64{9, 100000, -1, math.MinInt64, ledger.MaxPosition, math.MaxInt64 - 1, math.MaxInt64}
		if onPostgres(tr) {
			positions = append(positions, 1)
		}
		for _, p := range positions {
			copyRow(tr, p)
			expect(t, "inserted", tr.Verify(), damage{at(event.FaultInserted, p, p)})
			restore()
		}
		tr.Tamper("delete from epoch")
		expect(t, "no checkpoint", tr.Verify(), nil, "holds no checkpoint")
	})
}

func TestEditedTiles(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 599)
		restore := backup(tr, "saved_")
		e := tr.Events("id:300")[0]
		raw, d, err := tr.Reader.Bytes(t.Context(), &e)
		must(t, err)
		hashes, err := tr.Reader.Tiles(t.Context(), 0)(ledger.TileID{Number: 1})
		must(t, err)
		e.Actor = "nobody"
		forged := new(ledger.Hasher).Leaf(&e, sha256.Sum256(raw), d.Seal)
		copy(hashes[(300-256)*len(forged):], forged[:])

		tr.Tamper("update tile set hashes = $1 where level = 0 and number = 1", hashes)
		expect(t, "a tile", tr.Verify(), damage{at(event.FaultBadTiles, 256, 511), at(event.FaultChanged, 300, 300)})
		tr.Tamper("update audit_event set actor = 'nobody' where position = 300")
		expect(t, "a tile and its row", tr.Verify(), damage{at(event.FaultBadTiles, 256, 511)})
		restore()
		tr.Tamper("delete from tile where level = 0 and number = 2")
		expect(t, "an unfinished tile", tr.Verify(), damage{at(event.FaultBadTiles, 0, 599)})
	})
}

func TestTheReportIsBoundedAndSafeToPrint(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	send(tr, 0, 2009)
	tr.Send(trailtest.Element("a\u202eb", "1", "one"), trailtest.Element("a\u202eb", "1", "two"))
	tr.Tamper("delete from audit_event where position < 2010 and position % 2 = 0")
	var out strings.Builder
	must(t, tr.Verify().Print(&out))
	lines := strings.Split(out.String(), "\n")
	if len(lines) != 1004 || !strings.Contains(lines[0], `agents/a\u202eb`) || !slices.Contains(lines, "DAMAGE at 5 more positions") {
		t.Errorf("%d lines, from %q to %q", len(lines), lines[0], lines[len(lines)-3:])
	}
}

// A planted body is either reported, or never served.
func TestASecondDeliveryAtOnePosition(t *testing.T) {
	tr := trailtest.Open(t, trail.Location{Data: t.TempDir(), Database: pgtest.URL(t)})
	threeDeliveries(tr)
	const plant = "insert into delivery select 3, received_at, %s, size, kind, via, headers, nonce, hash, frames, body from delivery where position = 0"
	if _, err := tr.Store.DB.ExecContext(t.Context(), fmt.Sprintf(plant, "month")); err == nil {
		t.Error("the month took a second body")
	}
	tr.Tamper("select make_month(299901), make_month(200001)")
	tr.Tamper(fmt.Sprintf(plant, "299901"))
	expect(t, "a later month", tr.Verify(), damage{at(event.FaultStrayDelivery, 3, 3)})
	if found := tr.Events(`raw:"job 4"`); len(found) != 1 || !strings.Contains(string(tr.Bytes(found[0])), "job 4") {
		t.Errorf("the true bytes are hidden: %v", found)
	}
	tr.Tamper(fmt.Sprintf(plant, "200001"))
	if tr.Verify().OK() {
		t.Error("a body planted in an earlier month went unseen")
	}
}
