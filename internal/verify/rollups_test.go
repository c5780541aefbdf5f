package verify_test

import (
	"testing"

	"cairn/internal/testkit/trailtest"
)

func TestEditedRollups(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		restore := threeDeliveries(tr)
		const row = " where field = 'actor' and occurred > 0"
		const named = "on actor in the hour from 2026-01-05T10:00Z"
		for statement, want := range map[string][]string{
			"update rollup set occurred = 8" + row:                 {named},
			"update rollup set occurred = 0, received = 9" + row:   {named},
			"update rollup set value = 'other'" + row:              {named},
			"update rollup set source = 'cairn'" + row:             {named},
			"update rollup set hour = hour + 1" + row:              {named, "T11:00Z"},
			"update rollup set month = 200001" + row:               {"arrival 2000-01", named},
			"delete from rollup" + row:                             {named},
			"insert into rollup values (0, 1, 0, 1, 'x', 'y', '')": {"on x in the hour from 1970"},
		} {
			tr.Tamper(statement)
			expect(t, statement, tr.Verify(), nil, want...)
			restore()
		}
	})
}

func TestABreakMendsTheRollupsOfRowsThatWereCut(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, 0, 2)
		restore := backup(tr, "saved_")
		send(tr, 3, 5)
		tr.Tamper("delete from saved_rollup; insert into saved_rollup select * from rollup")
		restore()
		tr.Start()
		acknowledge(t, tr)
		tr.MustVerify()
	})
}
