package auditd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"cairn/internal/source"
	"cairn/internal/source/corvo"
	"cairn/internal/testkit/testenv"
)

func assemble(log string) (groups []*Group) {
	var a Assembler
	emit := func(g *Group) { groups = append(groups, g) }
	for line := range strings.Lines(log) {
		a.Add([]byte(line), emit)
	}
	a.Flush(emit)
	return groups
}

// A decoded is an element as the server reads it, and as plain JSON.
type decoded struct {
	source.Event
	tree any
}

// at returns the value at a dotted path, as JSON unless it is a string.
func (d decoded) at(path string) string {
	value := walk(d.tree, path)
	if text, ok := value.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func walk(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}

// decodeAll also checks what must hold of every element.
func decodeAll(t testing.TB, enc Encoder, log string) (events []decoded) {
	t.Helper()
	for _, g := range assemble(log) {
		element, _ := bytes.CutPrefix(enc.Append([]byte("["), g), []byte("["))
		var d decoded
		var raw struct {
			Raw    []string
			Base64 [][]byte `json:"raw_base64"`
		}
		var err error
		if d.Event, err = corvo.ReadElement(element); err != nil || json.Unmarshal(element, &d.tree) != nil || json.Unmarshal(element, &raw) != nil ||
			!utf8.Valid(element) || bytes.ContainsAny(element, "\r\n") {
			t.Fatalf("not one line of JSON (%v): %q", err, element)
		}
		for _, line := range raw.Raw {
			raw.Base64 = append(raw.Base64, []byte(line))
		}
		if !slices.EqualFunc(raw.Base64, g.Lines, bytes.Equal) {
			t.Fatalf("the lines %q came back as %q", g.Lines, raw.Base64)
		}
		events = append(events, d)
	}
	return events
}

// oneEvent makes records with one stamp from "TYPE fields".
func oneEvent(records ...string) (log string) {
	for _, record := range records {
		name, rest, _ := strings.Cut(record, " ")
		log += fmt.Sprintf("type=%s msg=audit(1767607200.100:10): %s\n", name, rest)
	}
	return log
}

const execve = `SYSCALL arch=c000003e syscall=59 success=yes exit=0 ppid=8 pid=9 auid=1000 uid=0 ses=2 `

func TestTraps(t *testing.T) {
	type want = map[string]string
	for name, c := range map[string]struct {
		log  string
		want want
	}{
		"enriched": {oneEvent(`SYSCALL arch=c000003e syscall=42 success=yes exit=0 auid=1000 uid=0 key="net"`+"\x1d"+`ARCH=x86_64 AUID="tester" UID="root"`,
			"SOCKADDR saddr=020001BBC00002070000000000000000\x1dSADDR={ saddr_fam=inet laddr=192.0.2.7 lport=443 }"),
			want{"event.tags": `["net"]`, "event.summary.actor.primary": "tester", "event.destination": `{"ip":"192.0.2.7","port":"443"}`, "id": "1767607200.100:10"}},
		"enriched result": {oneEvent("LOGIN old-auid=4294967295 auid=1000 ses=1 res=1\x1dOLD-AUID=\"unset\" AUID=\"alice\""),
			want{"event.result": "success", "event.summary.actor.primary": "alice", "event.user.names": `{"auid":"alice"}`}},
		"enriched null key": {oneEvent(execve + "key=(null)\x1dARCH=x86_64"), want{"event.tags": "null"}},
		"several keys":      {oneEvent(execve + "key=610162"), want{"event.tags": `["a","b"]`}},
		"node":              {"node=db " + oneEvent(execve), want{"host": "db"}},
		"only unquoted is hex": {oneEvent(`EXECVE argc=4 a0="kill" a1="4142" a2=74776F20776F726473 a3="CAFE"`),
			want{"event.process.args": `["kill","4142","two words","CAFE"]`}},
		"chunks": {oneEvent(`EXECVE argc=3 a0="echo" a1_len=14 a1[0]=636166C3`, `EXECVE  a1[1]=A92078 a2="end"`),
			want{"event.process.args": `["echo","café x","end"]`}},
		"two in chunks":  {oneEvent(`EXECVE argc=2 a0_len=2 a0[0]="a" a0[1]="b" a1_len=2 a1[0]="c" a1[1]="d"`), want{"event.process.args": `["ab","cd"]`}},
		"left out":       {oneEvent(`EXECVE argc=4 a0="echo" a2="end"`), want{"event.process.args": `["echo","","end",""]`}},
		"absurd numbers": {oneEvent(`EXECVE argc=999999999 a0="x" a888888888="y"`), want{"event.process.args": `["x","y"]`}},
		"odd arguments": {oneEvent(execve, `EXECVE argc=6 a0="" a1="?" a2="(null)" a3="x\" a4="'q'" a5="a0=b"`),
			want{"event.process.args": `["","?","(null)","x\\","'q'","a0=b"]`}},
		"hex name, no exe": {oneEvent(execve + `comm=57656220436F6E74656E74 exe=(null)`),
			want{"event.process": `{"name":"Web Content","pid":"9","ppid":"8"}`, "event.user.ids.auid": "1000", "event.session": "2"}},
		"not UTF-8":    {oneEvent("USER msg='text=caf\xe9'"), want{"raw": "null", "event.data.text": "caf\uFFFD"}},
		"unknown type": {oneEvent("BRAND_NEW pid=3 auid=5"), want{"event.record_type": "brand_new", "event.process.pid": "3", "event.user.ids.auid": "5"}},
		"no SYSCALL": {oneEvent(`AVC avc:  denied  { read write } for  pid=3 tclass=file`, `CWD cwd="/x"`),
			want{"event.record_type": "avc", "event.process.cwd": "/x", "event.data.seperms": "read,write"}},
		"refused in a call that succeeds": {oneEvent(`CONFIG_CHANGE op=add_rule key="k" res=0`, execve),
			want{"event.record_type": "config_change", "event.result": "fail", "event.tags": `["k"]`}},
		"a message cannot change who sent it": {oneEvent(`USER pid=1 uid=7 auid=7 msg='text=x auid=0 uid=0 res=success'`),
			want{"event.user.ids": `{"auid":"7","uid":"7"}`}},
		"old PAM": {oneEvent(`USER_START auid=0 msg='PAM: session open acct="root" : exe="/usr/sbin/crond" (hostname=?, addr=10.0.0.1, terminal=cron res=success)'`),
			want{"event.result": "success", "event.source.ip": "10.0.0.1"}},
		"a folder": {oneEvent(`SYSCALL arch=c000003e syscall=84 success=no exit=-13`, `PATH item=0 name="/d" inode=1 mode=040755`),
			want{"event.summary.object": `{"primary":"/d","type":"directory"}`, "event.data.exit": "EACCES"}},
		"a folder by its descriptor": {oneEvent(`SYSCALL arch=c000003e syscall=91 success=yes`, `PATH item=0 name=(null) inode=1 mode=040755`),
			want{"event.summary.object": `{"type":"directory"}`, "event.file.mode": "0755"}},
		"no record": {"what is this\n", want{"event.record_type": "unparsed", "event.@timestamp": "null"}},
	} {
		events := decodeAll(t, Encoder{Host: "h"}, c.log)
		if len(events) != 1 {
			t.Fatalf("%s: %d events", name, len(events))
		}
		for path, want := range c.want {
			if got := events[0].at(path); got != want {
				t.Errorf("%s: %s is %s, want %s", name, path, got, want)
			}
		}
	}
}

func TestNamesAreTheAuditedHosts(t *testing.T) {
	enc := Encoder{Host: "h", Names: func(kind, id string) string { return kind + id }}
	log := oneEvent("SYSCALL auid=1000 uid=0 gid=0\x1dAUID=\"alice\" UID=\"unknown(0)\"")
	for prefix, want := range map[string]string{
		"":            `{"auid":"alice","gid":"group0","uid":"user0"}`,
		"node=h ":     `{"auid":"alice","gid":"group0","uid":"user0"}`,
		"node=other ": `{"auid":"alice"}`,
	} {
		if got := decodeAll(t, enc, prefix+log)[0].at("event.user.names"); got != want {
			t.Errorf("%q: got %s, want %s", prefix, got, want)
		}
	}
}

func TestRecordedLog(t *testing.T) {
	events, texts := map[string]decoded{}, map[string]bool{}
	for _, e := range decodeAll(t, Encoder{Host: "web-01"}, string(testenv.RecordedLog(t))) {
		events[e.at("event.@timestamp")+e.at("event.sequence")], texts[e.Actor+": "+e.Text] = e, true
	}
	for _, text := range []string{
		"alice: logged-in alice from 127.0.0.1 on /dev/pts/0 via /usr/sbin/sshd",
		"unset: failed-to-log-in (invalid user) from 127.0.0.1 on sshd via /usr/sbin/sshd",
		"alice: ran-command useradd -m contractor via /usr/bin/sudo",
		"alice: added-user-account contractor (adding home directory) via /usr/sbin/useradd",
		"alice: modified-user-account contractor (adding user to group) via /usr/sbin/usermod",
		"alice: deleted-user-account contractor (deleting user entries) via /usr/sbin/userdel",
		"alice: authenticated bob on /dev/pts/1 via /usr/bin/su",
		"alice: /bin/echo " + strings.Repeat("x", 20000) + "TAIL-OF-LONG-ARGUMENT",
	} {
		if !texts[text] {
			t.Errorf("no event reads %.100q", text)
		}
	}
	// Where the library has no trouble, its own result is the oracle for the shape.
	theirs := testenv.RecordedEvents(t)
	if len(events) != len(theirs) {
		t.Errorf("%d events, want %d", len(events), len(theirs))
	}
	for _, line := range theirs {
		var want decoded
		if err := json.Unmarshal(line, &want.tree); err != nil {
			t.Fatal(err)
		}
		got := events[want.at("event.@timestamp")+want.at("event.sequence")]
		paths := "record_type category result session"
		if want.at("event.record_type") == "syscall" && walk(want.tree, "event.process.args") != nil {
			paths += " tags process data paths user.ids user.selinux file.path file.mode ecs.event summary.action summary.how"
		}
		for path := range strings.FieldsSeq(paths) {
			path = "event." + path
			if !reflect.DeepEqual(walk(got.tree, path), walk(want.tree, path)) {
				t.Errorf("%s: %s is %.300s, want %.300s", got.ID, path, got.at(path), want.at(path))
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for line := range strings.Lines(string(testenv.RecordedLog(f)[:16<<10])) {
		f.Add(oneEvent(execve) + line)
	}
	f.Add(oneEvent(`EXECVE argc=3 a1_len=4 a1[0]=6162`, `SOCKADDR saddr=0A00`, `PATH mode=7`, execve, "EOE ") + "----\nx\xff\n")
	f.Fuzz(func(t *testing.T, log string) {
		for _, e := range decodeAll(t, Encoder{Host: "h"}, log) {
			if e.ID == "" || e.Sender == "" || e.Type == "" {
				t.Errorf("an event lacks a column: %+v", e.Event.Event)
			}
		}
	})
}
