package rule

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/source/auditd"
	"cairn/internal/source/check"
	"cairn/internal/source/quote"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var must = trailtest.Must

func configure(t testing.TB, name string, lines ...string) config.Rule {
	path := filepath.Join(t.TempDir(), "cairn.toml")
	must(t, os.WriteFile(path, fmt.Appendf(nil, "[[rule]]\nname = %q\n%s", name, strings.Join(lines, "\n")), 0o600))
	c, err := config.Load(path)
	must(t, err)
	return c.Rules[0]
}

// catchUp steps a follower until it would wait, with nothing new to read.
func catchUp(t testing.TB, f *follower) {
	t.Helper()
	for range 100 {
		pause, err := f.step(t.Context())
		must(t, err)
		if pause == poll {
			return
		}
	}
	t.Fatal("the rule keeps itself busy")
}

func started(t testing.TB, tr *trailtest.Trail, r config.Rule) *follower {
	f := Engine{tr.Reader, tr.Writer}.follower(r)
	catchUp(t, f)
	return f
}

// shown returns the open findings as the API gives them.
func shown(t *testing.T, tr *trailtest.Trail) []event.Finding {
	open := tr.Findings(event.Open)
	must(t, quote.Show(t.Context(), tr.Reader, open))
	return open
}

type evidence struct {
	Q string `json:"q"`
	event.Tally[event.Firing]
}

func evidenceOf(t *testing.T, tr *trailtest.Trail) map[string]evidence {
	all := map[string]evidence{}
	for _, f := range tr.Findings(event.Open) {
		var e evidence
		must(t, json.Unmarshal(f.Evidence, &e))
		if f.Kind == event.KindRule {
			all[strings.TrimPrefix(f.Sender, senderPrefix)] = e
		}
	}
	return all
}

func TestEachMatchCountsOnceWithSeveralInstances(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("history", 1, 9)...)
		r := configure(t, "jobs", `q = "job"`, "count = 3", `by = "Host"`, `window = "1m"`, `description = "Jobs piled up"`)
		a, b := started(t, tr, r), started(t, tr.Join(), r)
		tr.Send(slices.Concat(trailtest.Jobs("a", 1, 2), trailtest.Jobs("b", 1, 2))...)
		catchUp(t, a)
		catchUp(t, b)
		if open := tr.Findings(event.Open); len(open) > 0 {
			t.Fatalf("too soon: %+v", open)
		}

		tr.Send(trailtest.Jobs("b", 3, 4)...)
		for _, f := range []*follower{started(t, tr, r), a, b} {
			catchUp(t, f)
		}
		if stored := tr.Findings(event.Open)[0]; quote.Positions(stored) != nil || strings.Contains(stored.Detail, "1000") {
			t.Errorf("the stored finding quotes the event: %+v", stored)
		}
		f := shown(t, tr)[0]
		if want := "Jobs piled up. 3 events with sender:b within 1 minute. Event 13, at 2026-01-05 10:00:00 UTC on agents/b, by 1000."; f.Detail != want {
			t.Errorf("got %q", f.Detail)
		}

		must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: f.ID, By: "pat"}))
		tr.Send(trailtest.Jobs("a", 3, 3)...)
		catchUp(t, b)
		catchUp(t, a)
		if e := evidenceOf(t, tr)["jobs"]; e.Count != 2 || e.Q != "job" || !strings.Contains(string(shown(t, tr)[0].Evidence), `"group":"sender:a"`) {
			t.Errorf("got %+v", e)
		}
		tr.MustVerify()
	})
}

func TestRulesDoNotSetEachOtherOff(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		followers := []*follower{
			started(t, tr, configure(t, "word", `q = "job OR conflict"`)),
			started(t, tr, configure(t, "own", `q = "source:cairn"`)),
			started(t, tr, configure(t, "own-too", `q = "source:cairn type:finding.* OR source:agents"`)),
		}
		tr.Send(trailtest.Element("a", "1", "job"), trailtest.Element("a", "1", "other"))
		for _, f := range slices.Repeat(followers, 2) {
			catchUp(t, f)
		}
		if all := evidenceOf(t, tr); all["word"].Count != 1 || all["own"].Count != 1 || all["own-too"].Count != 3 {
			t.Errorf("got %+v", all)
		}
	})
}

func TestTheLinuxRulesOnTheRecordedHost(t *testing.T) {
	c, err := config.Load("../../deploy/linux-rules.toml")
	must(t, err)
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	must(t, Engine{tr.Reader, tr.Writer}.Begin(t.Context(), c.Rules))
	var recorded []string
	var assembler auditd.Assembler
	encode := func(g *auditd.Group) {
		recorded = append(recorded, string(auditd.Encoder{Host: "web-01"}.Append(nil, g)))
	}
	log := string(testenv.RecordedLog(t))
	// Other versions of useradd report these beside the account. Only the last is one.
	for i, op := range []string{"adding user to group", "adding user to shadow group", "adding SELinux user mapping", "add-user"} {
		log += fmt.Sprintf("type=ADD_USER msg=audit(1798217999.000:%d): msg='op=%s acct=\"homer\" res=success'\n", i, op)
	}
	for line := range strings.Lines(log) {
		assembler.Add([]byte(line), encode)
	}
	assembler.Flush(encode)
	matched := func() (got []string) {
		for _, r := range c.Rules {
			started(t, tr, r)
			for _, f := range evidenceOf(t, tr)[r.Name].Latest {
				e, err := tr.Reader.Event(t.Context(), f.Position)
				must(t, err)
				got = append(got, r.Name+": "+e.Text)
			}
		}
		return got
	}
	tr.Send(recorded...)
	want := []string{
		"new-account: added-user-account 1003 (adding user) via /usr/sbin/useradd",
		"new-account: added-user-account homer (add-user)",
		"new-administrator: usermod -aG sudo contractor",
	}
	if got := matched(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}

	// What the host never did is made from what it did.
	like := func(q, id string, changes ...string) string {
		return strings.NewReplacer(append(changes, `"id":"`, `"id":"`+id)...).Replace(string(tr.Bytes(tr.Events(q)[0])))
	}
	for i := range 10 {
		tr.Send(like("source:agents type:user_login outcome:failure", fmt.Sprint("guess", i)))
	}
	tr.Send(like("source:agents type:user_login outcome:success auid:1000", "root", `"auid":"1000"`, `"auid":"0"`),
		like(`source:agents text:"usermod -aG*"`, "off", `"usermod","-aG","sudo","contractor"`, `"auditctl","-e","0"`, "sbin/usermod", "sbin/auditctl"))
	matched()
	if len(evidenceOf(t, tr)) != len(c.Rules) {
		t.Errorf("got %q", matched())
	}
}

func at(seconds int, ip string) search.Record {
	t := event.ParseTime("2026-01-05T10:00:00Z")
	return search.Record{Event: &event.Event{OccurredAt: t.Add(time.Duration(seconds) * time.Second), ReceivedAt: t, IP: ip}}
}

func TestARuleFiresExactlyWhenAWindowHoldsItsCount(t *testing.T) {
	base := configure(t, "r", `q = "x"`, "count = 2", `by = "ip"`, `window = "10s"`)
	rapid.Check(t, func(t *rapid.T) {
		r, state := base, check.Memory{}
		r.Count = rapid.IntRange(2, 4).Draw(t, "count")
		times := rapid.SliceOfN(rapid.IntRange(0, 60), 0, 2*r.Count).Draw(t, "times")
		if rapid.Bool().Draw(t, "long, and in order") {
			times = slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, 600), 0, 60).Draw(t, "times")))
		}
		fired := false
		for _, seconds := range times {
			fired = len(apply(r, state, nil, []search.Record{at(seconds, "a"), at(seconds, ""), at(seconds, "")})) > 0 || fired
		}
		slices.Sort(times)
		want := false
		for i := r.Count - 1; i < len(times); i++ {
			want = want || times[i]-times[i-r.Count+1] <= 10
		}
		if fired != want {
			t.Fatalf("fired is %v", fired)
		}
	})
}

func TestWhatARuleRemembersIsBounded(t *testing.T) {
	r, state := configure(t, "r", `q = "x"`, "count = 2", `by = "ip"`, `window = "10s"`), check.Memory{}
	var spray []search.Record
	for i := range 3 * maxHeld {
		spray = append(spray, at(0, fmt.Sprint(i)))
	}
	apply(r, state, nil, spray)
	if len(loadWindow(r, state).Groups) != maxHeld {
		t.Errorf("it holds %d groups", len(loadWindow(r, state).Groups))
	}
	later := at(0, "later")
	later.ReceivedAt = later.ReceivedAt.Add(2 * time.Hour)
	apply(r, state, nil, []search.Record{later})
	if len(loadWindow(r, state).Groups) != 1 {
		t.Errorf("it still holds %d groups", len(loadWindow(r, state).Groups))
	}
	r.Q = "y"
	if len(apply(r, state, nil, []search.Record{later})) > 0 {
		t.Error("a match of the old query counted for the new one")
	}
}

func TestDamagedBytesAloneMeetNoRule(t *testing.T) {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	inBytes := started(t, tr, configure(t, "bytes", `q = "raw:passwd"`))
	inText := started(t, tr, configure(t, "text", `q = "raw:passwd OR job"`))
	tr.Send(trailtest.Jobs("a", 1, 1)...)
	tr.Tamper("update delivery set body = $1", []byte("junk"))
	catchUp(t, inBytes)
	catchUp(t, inText)
	if got := evidenceOf(t, tr); len(got) != 1 || got["text"].Q == "" {
		t.Errorf("got %+v", got)
	}
}

func TestAWindowFromFormat1GoesOnCountingUnderAKey(t *testing.T) {
	r := configure(t, "jobs", `q = "job"`, "count = 2", `by = "actor"`, `window = "1m"`)
	state, secret, guess := check.Memory{}, []byte("secret"), digest("actor:pat")
	old := loadWindow(r, state)
	check.Save(state, windowKey, map[string]any{"rule": old.Rule, "groups": map[string]group{guess: {Times: []int64{1}, Heard: 1}}})
	keyWindow(state, secret)
	if strings.Contains(string(state[windowKey]), guess) {
		t.Errorf("the state confirms a guess: %s", state[windowKey])
	}
	second := search.Record{Event: &event.Event{Actor: "pat", OccurredAt: 2, ReceivedAt: 2}}
	if len(completing(r, state, secret, []search.Record{second})) != 1 {
		t.Error("the first match was forgotten")
	}
}

func TestARuleGetsPastADamagedSegment(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	r := configure(t, "jobs", `q = "raw:job"`)
	started(t, tr, r)
	tr.Send(trailtest.Jobs("a", 1, 3)...)
	tr.Seal()
	tr.Tamper("delete from segment_chunk")
	tr.Start()
	tr.Send(trailtest.Jobs("later", 1, 1)...)
	started(t, tr, r)
	if got := shown(t, tr); len(got) != 1 || !strings.Contains(got[0].Detail, "agents/later") {
		t.Errorf("got %+v", got)
	}
}
