package writer_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/testkit/trailtest"
)

// noting adds each event's novelty and position to the state.
func noting(s source.State, a source.Arrival) []source.Report {
	for _, e := range a.Events {
		s.Set("seen", fmt.Appendf(nil, "%s%d@%d ", s.Get("seen"), e.Novelty, e.StoredAt))
	}
	return nil
}

func state(t *testing.T, tr *trailtest.Trail, key string) (value string) {
	must(t, tr.Writer.Report(t.Context(), host, func(s source.State) []source.Report { value = string(s.Get(key)); return nil }))
	return value
}

func TestCheckerSeesEveryArrivalOfItsSender(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		_, errs := tr.Writer.Together(checked(tr, noting, element("h", "1"), element("other", "1")), checked(tr, noting, element("h", "1")))
		must(t, errors.Join(errs...))
		tr.Start()
		tr.Submit(checked(tr, noting, element("h", "1", "differs"), element("h", "1", "differs")))
		equal(t, "state", state(t, tr, "seen"), "0@0 1@0 2@2 1@2 ")
		equal(t, "findings, with the default checker replaced", len(tr.Findings(event.Open)), 0)
	})
}

func TestStateKeysStayDistinct(t *testing.T) {
	long := strings.Repeat("k", 8192)
	keys := []string{"", "a\x00", "a\xfe", "a\xff", "a\ufffd", long + "0", long + "1", long + "\xfe", long + "\xff"}
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		for _, value := range []func(int) string{strconv.Itoa, func(int) string { return "" }} {
			tr.Submit(checked(tr, func(s source.State, _ source.Arrival) []source.Report {
				for i, key := range keys {
					s.Set(key, []byte(value(i)))
				}
				return nil
			}, element("h", "1")))
			for i, key := range keys {
				equal(t, fmt.Sprint("key ", i), state(t, tr, key), value(i))
			}
		}
	})
}

func TestFailedStateReadKeepsNothing(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		f := inject(tr)
		tr.Submit(checked(tr, noting, element("h", "1")))
		_, err := tr.Writer.Submit(t.Context(), checked(tr, func(s source.State, a source.Arrival) []source.Report {
			f.failAt(1, false)
			noting(s, a)
			return []source.Report{{Kind: event.KindConflict, Fact: event.Verbatim{Detail: "a false alarm"}}}
		}, element("h", "2")))
		equal(t, "failed", err != nil, true)
		equal(t, "state", state(t, tr, "seen"), "0@0 ")
		equal(t, "events", len(tr.Events("")), 1)
	})
}

func TestBadDeliveryFailsAlone(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		panics := func(s source.State, a source.Arrival) []source.Report { noting(s, a); panic("a bug") }
		fails := func(s source.State, a source.Arrival) []source.Report {
			return append(noting(s, a), source.Report{Fact: event.Verbatim{Data: func() {}}})
		}
		_, errs := tr.Writer.Together(
			checked(tr, noting, element("h", "1")), checked(tr, panics, element("h", "2")), checked(tr, noting, element("h", "3")),
			checked(tr, fails, element("h", "4")), checked(tr, noting, element("h", "5")))
		for i, err := range errs {
			equal(t, fmt.Sprint("delivery ", i+1, " failed"), err != nil, i%2 == 1)
		}
		equal(t, "ids", ids(tr), []string{"1", "3", "5"})
		equal(t, "state", state(t, tr, "seen"), "0@0 0@1 0@2 ")
		tr.MustVerify()
	})
}
