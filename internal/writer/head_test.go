package writer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/source"
	"cairn/internal/store/datadir"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func pin(t *testing.T, tr *trailtest.Trail) ledger.Checkpoint {
	c, err := tr.Location.Pin().Read()
	must(t, err)
	return c
}

func pinIsHead(t *testing.T, tr *trailtest.Trail) {
	t.Helper()
	head, err := tr.Reader.Head(t.Context())
	must(t, err)
	equal(t, "pin", pin(t, tr).Note, head.Note)
}

// backUp copies the tables aside, and returns what puts them back.
func backUp(tr *trailtest.Trail) (restore func()) {
	tables := []string{"audit_event", "delivery", "epoch", "tile", "sender", "finding", "checker_state", "trail", "month", "row_index"}
	all := func(statements ...string) {
		for _, table := range tables {
			for _, statement := range statements {
				tr.Tamper(fmt.Sprintf(statement, table))
			}
		}
	}
	all("create table saved_%[1]s as select * from %[1]s")
	return func() { all("delete from %[1]s", "insert into %[1]s select * from saved_%[1]s") }
}

func breaks(t *testing.T, tr *trailtest.Trail) []string {
	return column(tr, "type:"+ledger.BreakType, func(e event.Event) string {
		var b ledger.Break
		must(t, json.Unmarshal(tr.Bytes(e), &b))
		good, _ := ledger.ParseCheckpoint(b.LastGood)
		pinned, _ := ledger.ParseCheckpoint(b.Pin)
		return fmt.Sprintf("%s at %d, good to %d, pinned to %d, %d unsigned", b.Reason, e.Position, good.End(), pinned.End(), b.Unsigned)
	})
}

func acknowledgeBreak(t *testing.T, tr *trailtest.Trail) error {
	return tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: tr.Findings(event.Open)[0].ID, By: "admin"})
}

func withOwnPin(t *testing.T, tr *trailtest.Trail) *trailtest.Trail {
	l := tr.Location
	l.PinFile = filepath.Join(t.TempDir(), "pin")
	return trailtest.Open(t, l)
}

func TestBreaks(t *testing.T) {
	copyRow := func(table string, from, to int) []string {
		return []string{
			fmt.Sprintf("create table forged as select * from %s where position = %d", table, from),
			fmt.Sprintf("update forged set position = %d", to),
			"insert into " + table + " select * from forged",
		}
	}
	for _, c := range []struct {
		name string
		// With no statements, the database is restored.
		statements       []string
		restart, damaged bool
		want             string
	}{
		{name: "restore", want: "behind_pin at 5, good to 3, pinned to 5, 0 unsigned"},
		{name: "restore while stopped", restart: true, want: "behind_pin at 5, good to 3, pinned to 5, 0 unsigned"},
		{"spoilt head", []string{"update epoch set checkpoint = 'x'"}, false, false, "bad_head at 5, good to 5, pinned to 5, 0 unsigned"},
		{"absent head", []string{"delete from epoch"}, true, false, "bad_head at 5, good to 5, pinned to 5, 0 unsigned"},
		{"older head", []string{"update epoch set checkpoint = (select checkpoint from saved_epoch)"}, false, false, "behind_pin at 5, good to 5, pinned to 5, 0 unsigned"},
		{"damaged tiles", []string{"update tile set hashes = substr(hashes, 2)"}, true, true, "bad_head at 5, good to 5, pinned to 5, 0 unsigned"},
		{"event beyond the head", copyRow("audit_event", 4, 9), false, false, "unsigned_rows at 10, good to 5, pinned to 5, 1 unsigned"},
		{"delivery beyond the head", copyRow("delivery", 3, 5), false, false, "unsigned_rows at 6, good to 5, pinned to 5, 0 unsigned"},
	} {
		t.Run(c.name, func(t *testing.T) {
			each(t, func(t *testing.T, tr *trailtest.Trail) {
				tr.Send(jobs("h", 1, 3)...)
				restore := backUp(tr)
				tr.Send(jobs("h", 4, 5)...)
				before := pin(t, tr)
				if c.statements == nil {
					restore()
				}
				for _, statement := range c.statements {
					tr.Tamper(statement)
				}
				if c.restart {
					tr.Start()
				}
				equal(t, "ingest", tr.Send(element("h", "6")), result(1, 0))
				equal(t, "breaks", breaks(t, tr), []string{c.want})
				equal(t, "a new origin", pin(t, tr).Origin != before.Origin, true)
				pinIsHead(t, tr)
				equal(t, "verifies unacknowledged", tr.Verify().OK(), false)
				must(t, acknowledgeBreak(t, tr))
				equal(t, "verifies acknowledged", tr.Verify().OK(), !c.damaged)
			})
		})
	}
}

func TestAcknowledgementNeverCoversAnUnseenBreak(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(element("h", "1"))
		tr.Tamper("update epoch set checkpoint = 'x'")
		tr.Send(element("h", "2"))
		restore := backUp(tr)
		tr.Send(element("h", "3"))
		restore()
		equal(t, "the commit that finds the second break", acknowledgeBreak(t, tr), writer.ErrFindingChanged)
		equal(t, "breaks", len(breaks(t, tr)), 2)
		equal(t, "verifies", tr.Verify().OK(), false)
		must(t, acknowledgeBreak(t, tr))
		tr.MustVerify()
	})
}

func TestInstancesMakeOneLedger(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		var group errgroup.Group
		for _, instance := range []*trailtest.Trail{tr, tr.Join(), withOwnPin(t, tr)} {
			for n := range 10 {
				batch := instance.Batch(jobs("h", 30*n+1, 30*n+40)...)
				group.Go(func() error { _, err := instance.Writer.Submit(t.Context(), batch); return err })
			}
		}
		must(t, group.Wait())
		equal(t, "events", len(tr.Events("")), 310)
		tr.MustVerify()
	})
}

func TestInstanceWithTheHigherPinNoticesAFork(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(jobs("h", 1, 3)...)
		unaware, restore := withOwnPin(t, tr), backUp(tr)
		tr.Send(jobs("h", 4, 5)...)
		restore()
		unaware.Send(jobs("other", 1, 4)...)
		for _, instance := range []*trailtest.Trail{tr, unaware, tr} {
			instance.Send(element("h", ""))
		}
		equal(t, "breaks", breaks(t, tr), []string{"behind_pin at 8, good to 8, pinned to 6, 0 unsigned"})
	})
}

func TestIngestOutlivesAnUnwritablePin(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		path := string(tr.Location.Pin())
		must(t, os.Mkdir(path, 0o700))
		equal(t, "ingest", tr.Send(element("h", "1")), result(1, 0))
		must(t, os.Remove(path))
		must(t, tr.Writer.Ping(t.Context()))
		pinIsHead(t, tr)
	})
}

func TestRefusesToStart(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(jobs("h", 1, 3)...)
		before := pin(t, tr)
		open := func(o writer.Options) error {
			o.Store = tr.Store
			w, err := writer.Open(t.Context(), o)
			if err == nil {
				w.Close()
			}
			return err
		}
		key := func(path, name string) *ledger.Key {
			k, err := datadir.CreateKey(path, name)
			must(t, err)
			return k
		}
		dir, pinned := t.TempDir(), tr.Location.Pin()
		own, stranger, namesake := key(tr.Location.KeyPath(), ""), key(filepath.Join(dir, "a"), ""), key(filepath.Join(dir, "b"), before.Trail())
		equal(t, "another trail's key", errors.Is(open(writer.Options{Key: stranger, Pin: datadir.Pin(filepath.Join(dir, "pin"))}), writer.ErrWrongKey), true)
		equal(t, "a key of the same name", errors.Is(open(writer.Options{Key: namesake, Pin: pinned}), writer.ErrWrongKey), true)
		equal(t, "another trail's pin", open(writer.Options{Key: stranger, Pin: pinned}) != nil, true)
		tr.MustVerify()

		for _, table := range []string{"audit_event", "delivery", "epoch", "tile", "sender", "checker_state", "trail", "month", "row_index"} {
			tr.Tamper("delete from " + table)
		}
		equal(t, "an empty database", errors.Is(open(writer.Options{Key: own, Pin: pinned}), writer.ErrEmptyDatabase), true)
		equal(t, "pin", pin(t, tr), before)
		must(t, open(writer.Options{Key: own, Pin: pinned, Resume: true}))
		must(t, open(writer.Options{Key: namesake, Pin: pinned, OldKey: &own.Verifier}))
		equal(t, "breaks by consent", breaks(t, tr), []string{
			"database_lost at 3, good to 0, pinned to 3, 0 unsigned", "key_replaced at 5, good to 5, pinned to 5, 0 unsigned",
		})
		equal(t, "the replaced key", errors.Is(open(writer.Options{Key: own, Pin: pinned}), writer.ErrWrongKey), true)
	})
}

func TestPinIsNeverLowered(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(element("h", "1"))
		key, err := datadir.ReadKey(tr.Location.KeyPath())
		must(t, err)
		// It stands for what another instance pins while this one commits.
		higher, err := key.Sign(key.NewOrigin(100), &ledger.Tree{})
		must(t, err)
		tr.Submit(checked(tr, func(source.State, source.Arrival) []source.Report {
			err = tr.Location.Pin().Raise(higher)
			return nil
		}, element("h", "2")))
		must(t, err)
		equal(t, "pin", pin(t, tr), higher)
	})
}
