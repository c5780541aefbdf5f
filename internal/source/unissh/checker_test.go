package unissh_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/words"
)

const (
	gap, broken       = event.KindGap, event.KindChainBreak
	rollback, altered = event.KindRollback, event.KindAltered
)

func TestGapShrinksAndResolves(t *testing.T) {
	log := server(60).Log
	r := newReceiver(t).send(log[10:20], log[40:])
	r.want(findings{gap: "21 to 40"})
	if r.standing().Summary != "checked from seq 11 to 60: 20 missing" {
		t.Errorf("got %+v", r.standing())
	}
	r.send(log[25:30]).want(findings{gap: "21 to 25, 31 to 40"})
	if r.live[gap].Worse {
		t.Error("a smaller gap would reopen an acknowledged one")
	}
	r.send(log).want(nil)
	for key := range r.state {
		if strings.HasPrefix(key, "record/") {
			t.Errorf("%s outlived its use", key)
		}
	}
}

func TestRollbackListsWhatWasUndone(t *testing.T) {
	u := server(200)
	u.Record("account_disable", "mallory")
	record(u, 9, "login")
	r := newReceiver(t).send(u.Log)
	u.Restore(30)
	record(u, 300, "logout")
	r.send(u.Log[30:35]).want(findings{rollback: "31 to 210"})
	r.send(u.Log[30:35], u.Log[35:250])
	if len(r.said) != 1 {
		t.Errorf("one episode took the reports %v", r.said)
	}
	if want := "(1 account_disable), starting with account_disable bWFsbG9yeQ== at seq 201."; !strings.HasSuffix(words.Finding(r.said[0].Fact), want) {
		t.Errorf("got %q", words.Finding(r.said[0].Fact))
	}
	evidence, _ := json.Marshal(r.said[0].Fact.Evidence())
	if want := `{"count":180,"ranges":[[31,210]],"removals":{"account_disable":1},"entries":[` +
		`{"seq":201,"event":"account_disable","account":"bWFsbG9yeQ==","position":200},{"seq":31,`; !strings.HasPrefix(string(evidence), want) {
		t.Errorf("got %s", evidence)
	}
	r.send(u.Log[260:270], edited(u.Log[270], func(e *entry) { e.RecordedAt = 1 }), u.Log[271:])
	r.want(findings{rollback: "31 to 210", gap: "251 to 260", broken: "271"})
}

func TestRollbacks(t *testing.T) {
	type history struct {
		*sample.UniSSH
		old []entry
	}
	for name, c := range map[string]struct {
		clockBack time.Duration
		batches   func(history) [][]entry
		want      findings
	}{
		"a hole in the new branch is not filled by the old": {0, func(h history) [][]entry {
			return [][]entry{h.old, h.Log[30:35], h.Log[40:45]}
		}, findings{rollback: "31 to 50", gap: "36 to 40"}},
		"a hole in the old branch no longer matters": {0, func(h history) [][]entry {
			return [][]entry{h.old[:40], h.old[44:], h.Log[30:33]}
		}, findings{rollback: "31 to 40, 45 to 50"}},
		"to before the anchor": {0, func(h history) [][]entry {
			return [][]entry{h.old[41:], h.Log[30:]}
		}, findings{rollback: "42 to 50"}},
		"an old export comes later": {0, func(h history) [][]entry {
			return [][]entry{h.Log, h.old}
		}, findings{rollback: "31 to 50"}},
		"the clock went back too": {30 * time.Second, func(h history) [][]entry {
			return [][]entry{h.old, h.Log[30:40], h.Log[40:]}
		}, findings{rollback: "31 to 50"}},
		"an edit on the old branch is not forgotten": {0, func(h history) [][]entry {
			return [][]entry{h.old[:30], edited(h.old[30], func(e *entry) { e.Source = "x" }), h.old[31:], h.Log[30:]}
		}, findings{rollback: "31 to 50", broken: "31"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := server(50)
			h := history{u, u.Log}
			u.Restore(30)
			u.Now = u.Now.Add(-c.clockBack)
			record(u, 40, "logout")
			newReceiver(t).send(c.batches(h)...).want(c.want)
		})
	}
}

func TestASecondRollbackIsNewEvidence(t *testing.T) {
	u, r := server(20), newReceiver(t)
	for range 2 {
		r.send(u.Log)
		u.Restore(10)
		record(u, 10, "logout")
	}
	r.send(u.Log).want(findings{rollback: "11 to 20"})
	if len(r.said) != 2 || !r.said[1].Worse || !strings.Contains(words.Finding(r.said[1].Fact), "20 entries") {
		t.Errorf("got %v", r.said)
	}
}

func TestTwoLiveCopiesStayOneRollback(t *testing.T) {
	a := server(5)
	b, r := *a, newReceiver(t).send(a.Log)
	b.Restore(5)
	for i := range 100 {
		for _, u := range []*sample.UniSSH{a, &b} {
			u.Now = a.Now.Add(time.Minute)
			u.Record("login", fmt.Sprintf("%p", u))
			r.send(u.Log[5+i:])
		}
	}
	r.want(findings{rollback: "6 to 105"})
}

func TestForgeriesOutliveTheRealEntry(t *testing.T) {
	log := server(10).Log
	for name, c := range map[string]struct {
		edit func(*entry)
		want findings
	}{
		"field": {func(e *entry) { e.RecordedAt++ }, findings{broken: "5"}},
		"hash":  {func(e *entry) { e.Hash[0]++ }, findings{broken: "5"}},
		"space": {func(e *entry) { e.Space = []byte("s") }, findings{altered: "5"}},
	} {
		t.Run(name, func(t *testing.T) {
			forged := edited(log[4], c.edit)
			newReceiver(t).send(log, forged).want(c.want)
			newReceiver(t).send(slices.Concat(log[:4], forged, log[5:]), log).want(c.want)
		})
	}
}

func TestManyVersionsOfOneSeqAreBounded(t *testing.T) {
	log := server(2).Log
	r := newReceiver(t).send(log)
	for i := range 100 {
		r.send(edited(log[1], func(e *entry) { e.RecordedAt = int64(i) }))
	}
	r.want(findings{broken: "2"})
	if len(r.state) > 20 {
		t.Errorf("the state has %d keys", len(r.state))
	}
}
