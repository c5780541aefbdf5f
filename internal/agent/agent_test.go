package agent

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/agent/logfile"
	"cairn/internal/cli/demo/sample"
	"cairn/internal/source"
	"cairn/internal/source/auditd"
	"cairn/internal/source/corvo"
	"cairn/internal/sys/retry"
)

func TestStartStopAndHeartbeat(t *testing.T) {
	r := newRig(t)
	r.write(r.Log+".1", sample.Jobs(1, 1500))
	r.jobs(1501, 1502).start().awaitJobs(1502).await("a heartbeat", func() bool { return r.beats > 0 })
	if _, err := Open(r.Options); err == nil || !strings.Contains(err.Error(), "another agent") {
		t.Errorf("got %v", err)
	}
	r.stop()
	r.awaitOwn("agent_start", r.Log).awaitOwn("agent_stop", "stopped").awaitFinding("")
	if got := r.checked.Outcome("h1").Standing.Summary; got != "proven from the agent's event 1 to 1504" {
		t.Errorf("got %q", got)
	}
}

func TestSkipRotatedHoldsOnlyForTheFirstStart(t *testing.T) {
	r := newRig(t)
	r.SkipRotated = true
	r.write(r.Log+".1", sample.Jobs(1, 1))
	r.jobs(2, 3).start().awaitJobs(3, 1).stop()
	r.jobs(4, 4)
	must(t, os.Rename(r.Log, r.Log+".1"))
	r.jobs(5, 5).start().awaitJobs(5, 1).awaitFinding("")
}

func TestAnEventSpansARestartAndARotation(t *testing.T) {
	r := newRig(t)
	lines := strings.SplitAfter(sample.Jobs(2, 2), "\n")
	r.jobs(1, 1).log(lines[0] + lines[1][:30]).start().awaitJobs(1).stop()
	r.log(lines[1][30:])
	must(t, os.Rename(r.Log, r.Log+".1"))
	r.log(lines[2]).start().awaitJobs(2).awaitFinding("")
}

func TestOtherAnswersAreRetried(t *testing.T) {
	r := newRig(t)
	statuses := []int{500, 429, 302, 403, 404}
	r.answer(func(*http.Request, []source.Event) (status int) {
		if len(statuses) > 0 {
			status, statuses = statuses[0], statuses[1:]
			retry.Wake(r.agent.reloaded) // spares the wait
		}
		return status
	})
	r.jobs(1, 5).start().awaitJobs(5).awaitFinding("")
}

func TestATokenIsRotatedByReload(t *testing.T) {
	r, refusals := newRig(t), 0
	r.answer(func(request *http.Request, _ []source.Event) int {
		if request.Header.Get("Authorization") == "Bearer new" {
			return 0
		}
		refusals++
		return http.StatusUnauthorized
	})
	r.jobs(1, 5).start().await("a refusal", func() bool { return refusals > 0 })
	r.write(r.Server.TokenFile, "two words")
	if err := r.agent.Reload(); err == nil {
		t.Error("a bad token file passed")
	}
	r.write(r.Server.TokenFile, "new\n")
	must(t, r.agent.Reload())
	r.awaitJobs(5).awaitFinding("")
}

func TestAWrongNameCanBePutRight(t *testing.T) {
	r := newRig(t)
	r.answer(func(_ *http.Request, events []source.Event) int {
		if slices.ContainsFunc(events, func(e source.Event) bool { return e.Sender == "typo" }) {
			return http.StatusUnauthorized
		}
		return 0
	})
	r.Host = "typo"
	r.jobs(1, 1500).start().await("a batch in the spool", func() bool {
		var saved readerState
		return r.agent.spool.load(&saved) == nil && saved.Next > 1000
	}).stop()
	r.Host = "h1"
	r.jobs(1501, 1502).start().awaitJobs(1502).stop()
	if got := r.awaitFinding("").checked.Outcome("h1").Standing.Summary; got != "proven from the agent's event 1 to 1506" {
		t.Errorf("got %q", got)
	}
}

func TestANodeIsKnownInEitherEncoding(t *testing.T) {
	for line, want := range map[string]bool{
		"node=a type=USER msg=audit(1.000:1): x": true, "node=a type=USER msg=audit(1.000:1): \xff": true,
		`type=USER msg=audit(1.000:1): "raw":["node=a`: false,
	} {
		if element := (auditd.Encoder{}).Append(nil, &auditd.Group{Lines: [][]byte{[]byte(line)}}); namesNode(element) != want {
			t.Errorf("got %v for %s", !want, element)
		}
	}
}

func TestBatchesAreNotJoinedOverAHole(t *testing.T) {
	s, err := openSpool(t.TempDir(), "rwc")
	must(t, err)
	defer s.db.Close()
	for n := range int64(3) {
		must(t, s.add(batch{place{Stream: "s", Next: n + 1}, [][]byte{[]byte("{}")}}, nil))
	}
	_, err = s.db.Exec("delete from batch where id = 2")
	must(t, err)
	if b, last, err := s.after(0); len(b.elements) != 1 || last != 1 || err != nil {
		t.Errorf("got %s, %d, %v", b, last, err)
	}
}

func TestADeadLetterReplacesNoLongerOne(t *testing.T) {
	d, whole := deadLettersIn(t.TempDir()), batch{place{Stream: "s", Next: 1}, [][]byte{[]byte("1"), []byte("2")}}
	part, _ := whole.cut(1)
	must(t, d.add(whole, answer{}))
	must(t, d.add(part, answer{}))
	if paths, _, err := d.list(); len(paths) != 2 {
		t.Errorf("got %q, %v", paths, err)
	}
}

func TestTooLargeSplitsDownToADeadLetter(t *testing.T) {
	r := newRig(t)
	r.answer(func(_ *http.Request, events []source.Event) int {
		if len(events) > 40 || has(events, "job 77") {
			return http.StatusRequestEntityTooLarge
		}
		return 0
	})
	r.jobs(1, 100).start().awaitJobs(100, 77).awaitFinding("gap: 1 event that the agent sent did not arrive: number 78.")
	var listed strings.Builder
	if n, err := ListDeadLetters(r.State, &listed); n != 1 || err != nil || !strings.HasSuffix(listed.String(), `events 78 to 78: the server answered 413 (intercepted\x1b)`+"\n") {
		t.Errorf("got %d, %v: %s", n, err, &listed)
	}
	if n, err := SendDeadLetters(t.Context(), r.Server, r.State); n != 0 || err == nil {
		t.Errorf("got %d, %v", n, err)
	}
	r.answer(nil)
	if n, err := SendDeadLetters(t.Context(), r.Server, r.State); n != 1 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
	r.awaitJobs(100).awaitFinding("")
	if n, err := ListDeadLetters(r.State, &listed); n != 0 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestBadRequestMovesOn(t *testing.T) {
	r, refusals := newRig(t), 0
	r.jobs(1, 1).start().awaitJobs(1).answer(func(_ *http.Request, events []source.Event) int {
		if has(events, "job 3") {
			return 0
		}
		refusals += len(events)
		return http.StatusBadRequest
	})
	must(t, os.RemoveAll(string(r.agent.deadLetters))) // as someone tidying up would
	r.jobs(2, 2).await("a refusal", func() bool { return refusals > 0 }).jobs(3, 3).awaitJobs(3, 2).awaitFinding("number 3.")
}

func TestASwallowedLastBatchShowsAndResendFillsIt(t *testing.T) {
	r, began := newRig(t), time.Now()
	r.jobs(1, 2).start().awaitJobs(2).answer(func(_ *http.Request, events []source.Event) int {
		if len(events) > 0 {
			return http.StatusOK
		}
		return 0
	})
	r.jobs(3, 5).awaitFinding("gap: 3 events that the agent sent did not arrive: number 4 to 6.").answer(nil)
	if done, err := Resend(t.Context(), r.Server, r.State, time.Now().Add(time.Hour)); err != nil || done != (Resent{}) {
		t.Errorf("got %+v, %v", done, err)
	}
	if done, err := Resend(t.Context(), r.Server, r.State, began); err != nil || done != (Resent{Events: 6}) {
		t.Errorf("got %+v, %v", done, err)
	}
	r.awaitJobs(5).awaitFinding("")
}

func TestResendSaysWhenItCannotReachBack(t *testing.T) {
	r := newRig(t)
	r.KeepSent = 1
	r.jobs(1, 2).start().awaitJobs(2).stop()
	if done, err := Resend(t.Context(), r.Server, r.State, time.Now().Add(-time.Hour)); err != nil || done.Events != 1 || done.From.IsZero() {
		t.Errorf("got %+v, %v", done, err)
	}
}

func TestAFullSpoolStopsReadingAndDiscardsNothing(t *testing.T) {
	r := newRig(t)
	r.SpoolLimit = 4 << 10
	r.answer(func(*http.Request, []source.Event) int { return http.StatusServiceUnavailable })
	r.jobs(1, 3000).start().await("a full spool", r.agent.blind.Load)
	var saved readerState
	must(t, r.agent.spool.load(&saved))
	if saved.Next > 2000 {
		t.Errorf("it read on to %d", saved.Next)
	}
	r.answer(nil)
	r.awaitJobs(3000).awaitOwn("agent_spool_full", "4.0 KiB").awaitFinding("")
}

func TestLossesAreReported(t *testing.T) {
	for finding, mishap := range map[string]func(*rig){
		"missing: The agent has lost its place in the log 1 time": func(r *rig) { r.write(r.Log, "") },
		"began with a new state folder":                           func(r *rig) { must(r.t, os.RemoveAll(r.State)) },
		"rollback: The agent used number 6 to 7 again": func(r *rig) {
			snapshot := filepath.Join(r.t.TempDir(), "state")
			must(r.t, os.CopyFS(snapshot, os.DirFS(r.State)))
			r.start().stop()
			r.State = snapshot
		},
	} {
		t.Run(finding, func(t *testing.T) {
			r := newRig(t)
			r.jobs(1, 3).start().awaitJobs(3).stop()
			mishap(r)
			r.jobs(4, 8).start().awaitJobs(8).stop()
			r.awaitFinding(finding)
		})
	}
}

func TestFilters(t *testing.T) {
	r := newRig(t)
	r.FilterFile = filepath.Join(t.TempDir(), "filter.toml")
	r.write(r.FilterFile, "\uFEFFexclude_keys = ['noise']\r\ninclude_types = ['execve']\r\n")
	r.jobs(1, 1).log(strings.Replace(sample.Jobs(2, 2), "key=(null)", `key="noise"`, 1))
	r.log("type=USER_END msg=audit(1767607300.000:9): pid=1\nno record\n").jobs(3, 3).start().awaitJobs(3, 2)
	r.awaitOwn("agent_filter", `from none to include_types=["EXECVE"] exclude_keys=["noise"]`).awaitOwn("unparsed", "no record")
	for text, want := range map[string]string{
		"exclude_type = []":         `unknown key "exclude_type"`,
		"include_types = ['EXECV']": `"EXECV" is no record type`,
		"exclude_types = ['cwd']":   "would drop every command",
	} {
		r.write(r.FilterFile, text)
		if !strings.Contains(r.agent.Reload().Error(), want) {
			t.Errorf("got %v for %s", r.agent.Reload(), text)
		}
	}
	r.stop()
	r.FilterFile = ""
	r.start().awaitOwn("agent_filter", `["noise"] to none`).stop()
	if len(r.texts("user_end")) > 0 || len(r.texts("agent_filter")) != 2 {
		t.Errorf("got %+v", r.stored)
	}
}

func TestNamesComeFromThisHost(t *testing.T) {
	var n names
	if got := []string{n.lookUp("user", "0"), n.lookUp("group", "0"), n.lookUp("user", "4294967290")}; strings.Join(got, ",") != "root,root," {
		t.Errorf("got %q", got)
	}
}

func TestCheckSaysWhatIsWrong(t *testing.T) {
	s := newRig(t).Server
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(map[string]int{ingestPath: 204, "/token" + ingestPath: 401, ingestPath + "/down": 503, "/portal" + ingestPath: 200}[r.URL.Path])
	})
	plain, secure, closed := httptest.NewServer(handler), httptest.NewTLSServer(handler), httptest.NewServer(handler)
	defer plain.Close()
	defer secure.Close()
	closed.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	for _, c := range []struct{ url, ca, want string }{
		{secure.URL + "/", ca, ""},
		{secure.URL, "", "TLS: the server's certificate is from an unknown authority"},
		{strings.Replace(secure.URL, "127.0.0.1", "localhost", 1), ca, "not localhost"},
		{strings.Replace(secure.URL, "https", "http", 1), "", "use https://"},
		{strings.Replace(plain.URL, "http", "https", 1), "", "TLS: the server does not speak it"},
		{closed.URL, "", "no server is listening"},
		{"http://no..name", "", "name does not resolve"}, // malformed, so no resolver is asked
		{plain.URL + "/token", "", "the token in"},
		{plain.URL + ingestPath + "/down", "", "cannot store events now"},
		{plain.URL + "/portal", "", "which Cairn never does"},
	} {
		s.URL, s.CAFile = c.url, c.ca
		verdict, err := Check(t.Context(), s)
		problem := verdict.Problem
		must(t, err)
		if (problem == nil) != (c.want == "") || problem != nil && !strings.Contains(problem.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.url, problem, c.want)
		}
	}
}

func TestSpoolIsDurableOnMacOS(t *testing.T) {
	s, err := openSpool(t.TempDir(), "rwc")
	if err != nil {
		t.Fatal(err)
	}
	defer s.db.Close()
	var on bool
	if err := s.db.QueryRowContext(t.Context(), "pragma fullfsync").Scan(&on); err != nil || !on {
		t.Errorf("fullfsync is off (%v)", err)
	}
}

func TestAHoleOfAnySizeCostsNoEvent(t *testing.T) {
	r := newRig(t)
	r.jobs(1, 1).start().awaitJobs(1)
	// After copytruncate, a writer that does not append goes on at its old offset.
	r.write(r.Log+".1", sample.Jobs(1, 2))
	r.write(r.Log, strings.Repeat("\x00", 3*logfile.MaxLine-20)+sample.Jobs(3, 4))
	r.awaitJobs(4).awaitFinding("").stop()
	if got := r.texts("unparsed"); len(got) > 0 {
		t.Errorf("%d lines were not read", len(got))
	}
}

func TestANodeMayHaveTheProbesName(t *testing.T) {
	r := newRig(t)
	r.log("node=" + corvo.Probe + " type=USER msg=audit(1.000:1): pid=1\n").start()
	r.await("the event", func() bool { return len(r.texts("user")) == 1 }).awaitFinding("")
}
