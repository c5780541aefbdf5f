package writer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func tableFinding(tr *trailtest.Trail) (f event.Finding) {
	for _, each := range tr.Findings(event.Open) {
		if each.SenderKey == store.TablesSubject {
			return each
		}
	}
	return f
}

func acknowledgeTables(t *testing.T, tr *trailtest.Trail) error {
	return tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: tableFinding(tr).ID, By: "pat", Note: "a bad disk"})
}

func senderNames(t *testing.T, tr *trailtest.Trail) (names []string) {
	senders, err := tr.Reader.Senders(t.Context())
	must(t, err)
	for _, s := range senders {
		names = append(names, fmt.Sprint(s.Sender, " ", s.Events))
	}
	return names
}

func TestRowsAreAdoptedUnaskedOnlyOnAnUpgrade(t *testing.T) {
	for _, c := range []struct {
		name                         string
		marker, pin, signed, adopted bool
	}{
		{name: "an upgrade", pin: true, adopted: true},
		{name: "the pin knows better", pin: true, marker: true},
		{name: "the ledger knows better", pin: true, signed: true},
		{name: "there is no pin"},
	} {
		t.Run(c.name, func(t *testing.T) {
			each(t, func(t *testing.T, tr *trailtest.Trail) {
				tr.Send(jobs("h", 1, 3)...)
				asFormat1 := func() {
					tr.Tamper("delete from row_index")
					if !c.marker {
						must(t, os.Remove(string(tr.Location.Pin())+".indexed"))
					}
					if !c.pin {
						must(t, os.Remove(string(tr.Location.Pin())))
					}
					tr.Start()
				}
				if c.signed {
					asFormat1()
				}
				earlier := len(tr.Events("type:rows.adopted"))
				asFormat1()

				equal(t, "adopted unasked", len(tr.Events("type:rows.adopted")) > earlier, c.adopted)
				equal(t, "verifies", tr.Verify().OK(), c.adopted)
				if !c.adopted {
					equal(t, "senders in use", senderNames(t, tr), nil)
					equal(t, "ingest", tr.Send(jobs("other", 1, 2)...), result(2, 0))
					must(t, acknowledgeTables(t, tr))
					equal(t, "adopted by a person", len(tr.Events("type:rows.adopted actor:pat")), 1)
					tr.MustVerify()
				}
				equal(t, "the sender", senderNames(t, tr)[0], "h 3")
			})
		})
	}
}

func TestAnAdoptedSenderCanStillFallSilent(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.AddUptime(1000 * time.Hour)
		tr.Send(element("h", "1"))
		tr.Tamper("delete from row_index")
		tr.Start()
		must(t, acknowledgeTables(t, tr))
		clock, err := tr.Reader.UptimeClock(t.Context())
		must(t, err)
		senders, err := tr.Reader.Senders(t.Context())
		must(t, err)
		equal(t, "last seen, on the clock", senders[0].SeenUptime, clock.Uptime)
	})
}

func TestARowThatIsPutBackBesideARunningWriterIsNotUsed(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(jobs("h", 1, 3)...)
		tr.Tamper("create table saved as select * from sender")
		tr.Send(jobs("h", 4, 5)...)
		tr.Tamper("delete from sender; insert into sender select * from saved")
		equal(t, "senders in use", senderNames(t, tr), nil)
		equal(t, "the reader's doubts", len(tr.Reader.MismatchSeen()), 1)
		equal(t, "a redelivery", tr.Send(jobs("h", 4, 6)...), result(1, 2))
		equal(t, "the finding names the row", strings.Contains(tableFinding(tr).Detail, `"agents/h" of the table sender was changed`), true)
	})
}

func TestAcknowledgingCoversOnlyWhatWasShownAndBelievesNoEdit(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(element("h", "1"), element("other", "1"))
		tr.Tamper("update sender set events = 7 where sender = 'h'")
		tr.Send(element("h", "2"))
		tr.Tamper("update sender set retired_at = first_seen_at where sender = 'other'")
		equal(t, "with more damage than was shown", acknowledgeTables(t, tr), writer.ErrFindingChanged)
		must(t, acknowledgeTables(t, tr))
		tr.MustVerify()
		senders, err := tr.Reader.Senders(t.Context())
		must(t, err)
		equal(t, "senders", len(senders), 2)
		equal(t, "retired", slices.ContainsFunc(senders, func(s store.Sender) bool { return s.Retired() }), false)
		equal(t, "a redelivery", tr.Send(element("other", "1")), result(0, 1))
	})
}

func TestLostStateResolvesNoFinding(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		// Like a chain's checker, this one finds nothing wrong when it starts afresh.
		look := func(gap bool) {
			must(t, tr.Writer.Report(t.Context(), event.SenderKey{Source: "vault", Sender: "v"}, func(s source.State) []source.Report {
				if gap {
					s.Set("gap", []byte("21 to 40"))
				}
				return []source.Report{{Kind: event.KindGap, Fact: event.Verbatim{Detail: string(s.Get("gap"))}, Over: s.Get("gap") == nil}}
			}))
		}
		gaps := func() int {
			return len(slices.DeleteFunc(tr.Findings(event.Open), func(f event.Finding) bool { return f.Kind != event.KindGap }))
		}
		look(true)
		tr.Tamper("delete from checker_state where key = 'gap'")
		look(false)
		equal(t, "open gaps", gaps(), 1)
		must(t, acknowledgeTables(t, tr))
		look(false)
		equal(t, "open gaps, once the damage is acknowledged", gaps(), 1)
		tr.MustVerify()
	})
}

func TestOnlyASignedRowMakesAnEventADuplicate(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(jobs("h", 1, 2)...)
		restore := backUp(tr)
		unaware := withOwnPin(t, tr)
		unaware.Send(element("h", "3"), element("h", "4"), element("h", "5"))
		unaware.Stop()
		tr.Tamper("create table future as select * from audit_event where source = 'agents' and position > 1")
		restore()
		tr.Tamper("insert into audit_event select * from future where id = '3'")
		steal := "update audit_event set (dedupe_key, dedupe_sum) = (select dedupe_key, dedupe_sum from future where id = '%s') %s where position = %d"
		tr.Tamper(fmt.Sprintf(steal, "4", "", 0))
		tr.Tamper(fmt.Sprintf(steal, "5", ", type = 'redacted', span_length = 0", 1))

		count, err := search.Count(t.Context(), tr.View(), search.Request{Query: &query.Query{}, Clock: event.Received})
		must(t, err)
		equal(t, "rows in a count, of two that were edited and one that was planted", count, int64(0))
		equal(t, "the real events", tr.Send(element("h", "3"), element("h", "4"), element("h", "5")), result(3, 0))
		equal(t, "rows in a search", len(tr.Events("source:agents id:3")), 1)
		equal(t, "their redelivery", tr.Send(element("h", "3"), element("h", "4"), element("h", "5")), result(0, 3))
	})
}

func TestARedeliveryIsKnownAcrossBreaks(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		for n := 1; n <= 3; n++ {
			tr.Send(jobs("h", n, n)...)
			tr.Tamper("update epoch set checkpoint = 'x' where first_position = (select max(first_position) from epoch)")
		}
		equal(t, "in the commit that breaks", tr.Send(jobs("h", 1, 3)...), result(0, 3))
		equal(t, "after it", tr.Send(jobs("h", 1, 3)...), result(0, 3))
	})
}

func TestADeletedPinIsRecordedOnce(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(element("h", "1"))
		for n, next := range []func(){tr.Start, func() { tr.Send(element("h", "2")) }} {
			equal(t, "before", len(tr.Events("type:pin.created")), n)
			must(t, os.Remove(string(tr.Location.Pin())))
			next()
			must(t, tr.Writer.Ping(t.Context()))
			pinIsHead(t, tr)
		}
		tr.Start()
		equal(t, "after", len(tr.Events("type:pin.created")), 2)
	})
}
