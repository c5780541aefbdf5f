package syslog

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

func entry(n int) string {
	return fmt.Sprintf(`<37>1 2026-01-05T10:00:00Z vault unissh - login [unissh@32473 seq="%d" event="login" space_id="" vault_id=""] `+
		`{"event":"login","ts":1767607200,"account_id":"ana"}`, n)
}

func TestUniSSHEntries(t *testing.T) {
	e := read(t, record(now, entry(7)), "")
	equal(t, "columns", []string{e.Sender, e.ID, e.Type, e.Actor, e.Text, moment(e), e.Identity},
		[]string{"vault", "7", "login", "ana", "login account=ana", "2026-01-05T10:00:00Z", "unissh 7"})
	equal(t, "content", string(e.Content), `1767607200 6c6f67696e   {"event":"login","ts":1767607200,"account_id":"ana"}`)

	relayed := strings.NewReplacer("<37>", "<133>", "10:00:00Z", "11:00:00.000000+01:00", " unissh ", " audit ", "] ", `][meta sequenceId="1"]  `)
	again := read(t, record("2026-02-01T00:00:00Z", relayed.Replace(entry(7))+"\n"), "")
	equal(t, "through a relay", []any{again.Identity, again.Content}, []any{e.Identity, e.Content})

	e = read(t, record(now, `<37>1 2026-01-05T10:00:00Z - unissh - - [unissh@32473 seq="8" event="" space_id="" vault_id="+/v7"] aGVsbG8=`), "")
	equal(t, "client-signed", []string{e.Sender, e.ID, e.Type, moment(e)}, []string{"192.0.2.1", "8", "client-signed", "2026-01-05T10:00:00Z"})

	e = read(t, record(now, `<37>1 - vault unissh - a"b]\ [unissh@32473 seq="9" event="a\"b\]\\" space_id="" vault_id=""] {"event":"a\"b]\\"}`), "")
	equal(t, "escapes", []string{e.ID, e.Type}, []string{"9", `a"b]\`})
}

func TestWhatClaimsNoSeq(t *testing.T) {
	cut, crowded := record(now, entry(7)), record(now, entry(7))
	cut.Extent, crowded.Sender = CutOff, Others
	for _, r := range []Record{cut, crowded, record(now, entry(0)), record(now, entry(1<<62)), record(now, "<37>1 - h app - - - "+entry(7))} {
		e := read(t, r, "")
		equal(t, string(r.Bytes), []any{e.Claim, e.Identity}, []any{nil, r.identity()})
	}
}

// arrive gives the seqs to the checker one by one, and returns the live finding.
func arrive(state source.State, seqs ...int) (detail string) {
	for _, n := range seqs {
		a := source.Arrival{Via: event.ViaSyslog, Events: []source.Arrived{{Event: &source.Event{Claim: seq(n)}}}}
		for _, report := range checker.Check(state, a) {
			detail, _, _ = strings.Cut(words.Finding(report.Fact), ". ")
		}
	}
	return detail
}

func TestGapsDoNotDependOnOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := check.Memory{}
		equal(t, "holes", arrive(state, rapid.Permutation([]int{42, 43, 47, 48, 50}).Draw(t, "first")...), "4 entries are missing: seq 44 to 46, 49")
		equal(t, "filled", arrive(state, rapid.Permutation([]int{44, 45, 46, 49, 51}).Draw(t, "late")...), "")
		equal(t, "standing", check.Load[check.Standing](state, check.StandingKey).Whole, true)
	})
}

func TestCountlessGapsKeepTheirCountInBoundedState(t *testing.T) {
	var s seqs
	for n := range int64(3 * maxRuns) {
		s.add(2*n + 1)
	}
	s.add(1)
	equal(t, "runs and missing", []int64{int64(len(s.Seen)), s.missing()}, []int64{maxRuns, 3*maxRuns - 1})
	for n := range s.Seen.Holes().Members {
		s.add(n)
	}
	detail := words.Finding(s.fault().Fact())
	equal(t, detail, len(s.fault().Where) > 0 && strings.HasPrefix(detail, "2000 entries are missing: 2000 below seq 4001."), true)
}

func TestLossesAreCountedOnce(t *testing.T) {
	state, at := check.Memory{}, event.ParseTime(now)
	lost := func(n int64) Losses { return Losses{event.LossInKernel: {Count: n, First: at, Last: at}} }
	lost(2).Report(state, "first run")
	equal(t, "the same again", len(lost(2).Report(state, "first run")), 0)
	lost(4).Report(state, "second run")
	report := lost(3).Report(state, "first run")[0]
	equal(t, "evidence", report.Fact.Evidence(), any(map[event.LossCause]event.Loss(lost(7))))
	equal(t, "detail", words.Finding(report.Fact), "By "+now+", 7 datagrams were dropped by the kernel; raise net.core.rmem_max, or send over TCP.")
}
