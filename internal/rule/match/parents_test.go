package match

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
)

// An exec is a Linux event. Its command is all that tells it from others.
type exec struct {
	command           string
	second, pid, ppid int
	// change replaces pieces of the element, in pairs.
	change []string
}

func (e exec) element() string {
	element := fmt.Sprintf(`{"v":1,"id":%q,"host":"a","event":{"@timestamp":"2026-01-05T10:%02d:%02dZ","sequence":100,"record_type":"syscall",`+
		`"result":"success","session":"unset","data":{"syscall":"execve"},"process":{"pid":"%d","ppid":"%d","exe":"/bin/x","args":[%[1]q]}}}`,
		e.command, e.second/60, e.second%60, e.pid, e.ppid)
	return strings.NewReplacer(e.change...).Replace(element)
}

func send(tr *trailtest.Trail, execs ...exec) {
	var elements []string
	for _, e := range execs {
		elements = append(elements, e.element())
	}
	tr.Send(elements...)
}

func childOf(t *testing.T, q string) query.Node { return query.Parent{Node: parse(t, q)} }

func TestWhichEventIsTheParent(t *testing.T) {
	t.Parallel()
	parent, child := exec{command: "parent", second: 10, pid: 7, ppid: 1}, exec{command: "child", second: 20, pid: 8, ppid: 7}
	other := func(second int, change ...string) exec { return exec{"other", second, 7, 1, change} }
	with := func(e exec, change ...string) exec { e.change = change; return e }
	cases := map[string]struct {
		execs []exec
		found bool
	}{
		"the exec of its ppid":             {[]exec{parent, child}, true},
		"by execveat":                      {[]exec{with(parent, "execve", "execveat"), child}, true},
		"the later of two":                 {[]exec{other(5), parent, child}, true},
		"the later, which arrived first":   {[]exec{parent, other(5), child}, true},
		"the later within one instant":     {[]exec{other(10), parent, child}, true},
		"not one that is replaced":         {[]exec{parent, other(15), child}, false},
		"not one after the child":          {[]exec{parent, other(25), child}, true},
		"not one stored after the child":   {[]exec{child, parent}, false},
		"not an exec that failed":          {[]exec{parent, other(15, "success", "fail"), child}, true},
		"not another call":                 {[]exec{parent, other(15, "execve", "connect"), child}, true},
		"not on another host":              {[]exec{with(parent, `"host":"a`, `"host":"b-a`), child}, false},
		"not before auditd started":        {[]exec{parent, other(15, `:"syscall"`, `:"daemon_start"`), child}, false},
		"not before a boot":                {[]exec{parent, other(15, `:"syscall"`, `:"system_boot"`), child}, false},
		"after a boot":                     {[]exec{other(5, `:"syscall"`, `:"system_boot"`), parent, child}, true},
		"not before the serial went back":  {[]exec{parent, with(child, `"sequence":100`, `"sequence":3`)}, false},
		"not in another login":             {[]exec{with(parent, "unset", "3"), with(child, "unset", "4")}, false},
		"the daemon that began the login":  {[]exec{parent, with(child, "unset", "4")}, true},
		"not for a ppid that is no number": {[]exec{parent, with(child, `"ppid":"7"`, `"ppid":"4294967303"`)}, false},
	}
	tr := trailtest.OnSQLite(t)
	for name, c := range cases {
		for _, e := range c.execs {
			tr.Send(strings.Replace(e.element(), `"host":"`, `"host":"`+name, 1))
		}
	}
	set := NewSet([]query.Node{query.And{parse(t, "text:child"), childOf(t, "text:parent json.event.process.pid:7")}})
	found := map[string]bool{}
	must(t, set.Each(t.Context(), tr.View(), everything, func(e Event) error {
		found[strings.TrimSuffix(e.Sender, "a")] = true
		return nil
	}))
	for name, c := range cases {
		if found[name] != c.found {
			t.Errorf("%s: found is %v", name, found[name])
		}
	}
}

func TestParentsDoNotDependOnHowTheTrailIsRead(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	execs := make([]exec, 2*2048+100)
	var want []int64
	for i := range execs {
		e := exec{command: fmt.Sprint([]string{"red-", "blue-"}[random.IntN(2)], i), second: random.IntN(3600), pid: 1 + random.IntN(900), ppid: 1 + random.IntN(900)}
		execs[i] = e
		parent := exec{second: -1}
		for _, earlier := range execs[:i] {
			if earlier.pid == e.ppid && earlier.second <= e.second && earlier.second >= parent.second {
				parent = earlier
			}
		}
		if strings.HasPrefix(parent.command, "red") {
			want = append(want, int64(i))
		}
	}
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		send(tr, execs...)
		newSet := func() *Set { return NewSet([]query.Node{childOf(t, "red")}) }
		// With ingest pressed, the cores take turns, and none may wait for itself.
		pressed, err := search.NewView(t.Context(), tr.Reader, search.Options{IngestPressed: func() bool { return true }})
		must(t, err)
		if got := matchesOf(t, newSet(), pressed, everything)[0]; !slices.Equal(got, want) {
			t.Errorf("in one go, %d events match, and not %d", len(got), len(want))
		}
		tr.Seal()
		set := newSet()
		var got []int64
		for first := int64(0); first < int64(len(execs)); first += 700 {
			if first == 2100 {
				set = newSet()
			}
			got = append(got, matchesOf(t, set, tr.View(), Range{First: first, End: first + 700})[0]...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("in pieces, %d events match, and not %d", len(got), len(want))
		}
	})
}

func TestParentsOnTheRecordedHost(t *testing.T) {
	t.Parallel()
	tr := trailtest.OnSQLite(t)
	sendRecorded(t, tr)
	for q, want := range map[[2]string]int{
		// The shell ran a second exec, which is what its children see.
		{`text:"sudo -n useradd *"`, `text:"bash /opt/jobs/alice.sh"`}: 1,
		{`text:"sudo -n useradd *"`, `text:"bash -c *"`}:               0,
		// Each login, over both boots.
		{`text:"sh -c /usr/bin/env *"`, "exe:*/sshd"}: 5,
		// sudo runs a command from a fork of itself, which no event records.
		{`text:"useradd -m contractor"`, "exe:*"}: 0,
	} {
		set := NewSet([]query.Node{query.And{parse(t, q[0]), childOf(t, q[1])}})
		if got := matchesOf(t, set, tr.View(), everything)[0]; len(got) != want {
			t.Errorf("%s, as a child of %s: got %v", q[0], q[1], got)
		}
	}
}

func TestARedactedParentIsForgotten(t *testing.T) {
	t.Parallel()
	tr := trailtest.OnSQLite(t)
	send(tr, exec{command: "hunter2", pid: 7, ppid: 1}, exec{command: "child", pid: 8, ppid: 7})
	set := NewSet([]query.Node{childOf(t, "hunter2")})
	before := matchesOf(t, set, tr.View(), everything)
	_, err := tr.Redact(t.Context(), redact.Request{Position: 0, By: "pat", Reason: "a password"})
	must(t, err)
	if after := matchesOf(t, set, tr.View(), everything); len(before) != 1 || len(after) != 0 {
		t.Errorf("got %v, and then %v", before, after)
	}
}

func TestAParentIsSoughtOnlySoFarBack(t *testing.T) {
	host := event.SenderKey{Source: "agents", Sender: "a"}
	x := index{}
	for n := range int64(blocksBack + 2) {
		x[n] = &block{first: n * blockSize}
	}
	x[0].hosts = map[event.SenderKey][]start{host: {{pid: 7, offset: 5}}}
	const beyond = (blocksBack + 1) * blockSize
	for position, want := range map[int64]int64{5: unknown, 6: 5, beyond - 1: 5, beyond: unknown} {
		if got := x.parent(&event.Event{Source: host.Source, Sender: host.Sender, Position: position}, 7); got != want {
			t.Errorf("for a child at %d, got %d", position, got)
		}
	}
}
