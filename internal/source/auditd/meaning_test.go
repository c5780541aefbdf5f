package auditd

import (
	"fmt"
	"strings"
	"testing"

	"cairn/internal/event"
)

const (
	amd64, i386, s390x = "c000003e", "40000003", "80000016"
	atCwd              = "ffffff9c"
	succeeded, refused = "success=yes exit=0", "success=no exit=-13"
)

// call is a SYSCALL record. more holds its result and its arguments.
func call(arch string, number int, more string) string {
	return fmt.Sprintf(`SYSCALL arch=%s syscall=%d %s auid=1000 uid=1000 exe="/bin/tool"`, arch, number, more)
}

// inApp adds the working folder /srv/app to records, and a PATH for each "ROLE name" in paths.
func inApp(paths string, records ...string) []string {
	records = append(records, `CWD cwd="/srv/app"`)
	for i, item := range strings.Split(paths, ", ") {
		role, name, _ := strings.Cut(item, " ")
		if name != "(null)" {
			name = `"` + name + `"`
		}
		records = append(records, fmt.Sprintf("PATH item=%d name=%s inode=%d nametype=%s", i, name, i+10, role))
	}
	return records
}

func decodeOne(t *testing.T, records ...string) decoded {
	t.Helper()
	events := decodeAll(t, Encoder{Host: "h"}, oneEvent(records...))
	if len(events) != 1 {
		t.Fatalf("%d events from %q", len(events), records)
	}
	return events[0]
}

func TestPaths(t *testing.T) {
	const moved = "PARENT /srv/app, PARENT /srv/app, DELETE old, CREATE new"
	for _, c := range []struct {
		number                   int
		arguments, paths, target string
		text                     string
	}{
		{2, "a0=7ffd10", "NORMAL conf/a", "/srv/app/conf/a", "opened-file /srv/app/conf/a"},
		{257, "a0=" + atCwd, "NORMAL ./conf//a", "/srv/app/conf/a", ""},
		{257, "a0=ffffffff" + atCwd, "NORMAL ../../../a", "/a", ""},
		{257, "a0=" + atCwd, "NORMAL link/../a", "/srv/app/link/../a", ""},
		{257, "a0=" + atCwd, "NORMAL .", "/srv/app", ""},
		{257, "a0=5", "NORMAL conf/a", "conf/a", ""},
		{257, "", "NORMAL conf/a", "conf/a", ""},
		{257, "a0=5", "PARENT /srv/app", "", ""},
		{257, "a0=" + atCwd, "PARENT /srv/app, UNKNOWN a", "/srv/app/a", ""},
		{258, "a0=" + atCwd, "PARENT /srv/app, CREATE (null), CREATE a/", "/srv/app/a", ""},
		{263, "a0=4", "PARENT /srv/app, DELETE a", "a", "deleted a"},
		{59, "a0=55aa", "NORMAL ./run, NORMAL /bin/sh", "/srv/app/run", ""},
		{322, "a0=3", "NORMAL run", "run", ""},
		{240, "a0=" + atCwd, "NORMAL queue", "queue", "mq_open queue"},
		{999, "a0=" + atCwd, "NORMAL a", "a", "999 a"},
		{452, "a0=" + atCwd, "NORMAL a", "/srv/app/a", "changed-file-permissions-of /srv/app/a"},
		{463, "a0=" + atCwd, "NORMAL a", "/srv/app/a", "changed-file-attributes-of /srv/app/a"},
		{82, "", moved, "/srv/app/old", "renamed /srv/app/old to /srv/app/new"},
		{82, "", "PARENT /, PARENT /, DELETE /a, DELETE /b, CREATE /b", "/a", "renamed /a to /b"},
		{82, "", "PARENT /, PARENT /, DELETE /a, DELETE /b", "/a", "renamed /a to /b"},
		{264, "a0=3 a2=" + atCwd, moved, "old", "renamed old to /srv/app/new"},
		{316, "a0=" + atCwd + " a2=3", moved, "/srv/app/old", "renamed /srv/app/old to new"},
		{316, "", "PARENT /, PARENT /, DELETE /a, DELETE /b, CREATE /b, CREATE /a", "/a", "renamed /a to /b"},
		{316, "a0=" + atCwd + " a2=3", "UNKNOWN a, UNKNOWN b", "a", "renamed a and b"},
		{86, "", "NORMAL old, PARENT /srv/app, CREATE new", "/srv/app/old", "linked /srv/app/old to /srv/app/new"},
		{265, "a0=3 a2=" + atCwd, "NORMAL old, PARENT /srv/app, CREATE new", "old", "linked old to /srv/app/new"},
		{88, "", "UNKNOWN ../x, PARENT d/, CREATE d/new", "/srv/app/d/new", "symlinked /srv/app/d/new to ../x"},
		{266, "a0=55aa a1=" + atCwd, "PARENT /srv/app, UNKNOWN x, CREATE new", "/srv/app/new", "symlinked /srv/app/new to x"},
		{266, "a0=" + atCwd + " a1=3", "PARENT /srv/app, UNKNOWN x, CREATE new", "new", "symlinked new to x"},
	} {
		e := decodeOne(t, inApp(c.paths, call(amd64, c.number, succeeded+" "+c.arguments))...)
		if e.Target != c.target || c.text != "" && e.Text != c.text+" via /bin/tool" {
			t.Errorf("%d %s with %s: the target is %q and the text %q", c.number, c.arguments, c.paths, e.Target, e.Text)
		}
	}
	watched := decodeOne(t, inApp(moved, `CONFIG_CHANGE op=updated_rules path="/srv/app/new" key="k" res=1`, call(amd64, 82, succeeded))...)
	if !strings.Contains(watched.Text, "/srv/app/old to /srv/app/new") {
		t.Errorf("a rename that moves a watch reads %q", watched.Text)
	}
	if got := join("(unreachable)/x", "a"); got != "a" {
		t.Errorf("joined to a folder outside the root: %q", got)
	}
}

func TestVerdicts(t *testing.T) {
	const (
		selinux  = `AVC avc:  denied  { read } for  pid=9 comm="tool" name="a.conf" scontext=u:r:web_t:s0 tcontext=u:r:etc_t:s0 tclass=file`
		apparmor = `operation="open" profile="tool" name="/etc/a.conf" pid=9 comm="tool"`
		seccomp  = `SECCOMP auid=1000 pid=9 exe="/bin/tool" sig=0 arch=c000003e syscall=101 compat=0 ip=0x7f00 code=`
	)
	good, bad := call(amd64, 257, succeeded+" a0="+atCwd), call(amd64, 257, refused+" a0="+atCwd)
	for _, c := range []struct {
		records               []string
		outcome, target, says string
	}{
		{[]string{selinux + " permissive=0"}, event.Failure, "a.conf", "violated-selinux-policy a.conf (denied: read)"},
		{[]string{selinux + " permissive=0", good}, event.Failure, "a.conf", "denied"},
		{[]string{good, selinux + " permissive=0"}, event.Failure, "a.conf", "denied"},
		{inApp("NORMAL etc/a.conf", selinux+" permissive=0", bad), event.Failure, "/srv/app/etc/a.conf", "denied"},
		{inApp("PARENT /, PARENT /, DELETE /a.conf, CREATE /b", selinux+" permissive=1", call(amd64, 82, succeeded)), event.Success, "/a.conf", "/a.conf to /b"},
		{[]string{selinux + " permissive=1"}, event.Success, "a.conf", "(permissive: read)"},
		{[]string{selinux + " permissive=1", bad}, event.Failure, "a.conf", "permissive"},
		{[]string{selinux + " permissive=1", `AVC avc:  denied  { write } for  path=2F612062 permissive=0`, good}, event.Failure, "/a b", "(denied: write)"},
		{[]string{selinux}, event.Failure, "a.conf", "denied"},
		{[]string{selinux, good}, event.Success, "a.conf", "permissive"},
		{[]string{`AVC avc:  granted  { setenforce } for  tcontext=u:r:security_t:s0`}, event.Success, "u:r:security_t:s0", "was-granted-access-to"},
		{[]string{`USER_AVC pid=1 msg='avc:  denied  { start } for auid=0 path="/a.service" tclass=service permissive=0 exe="/bin/init" addr=?'`}, event.Failure, "/a.service", "denied"},
		{[]string{`USER_AVC pid=1 msg='avc:  received policyload notice (seqno=2)  exe="/bin/init"'`}, "", "", ""},
		{[]string{`USER_AVC pid=1 msg='apparmor="DENIED" operation="dbus_method_call" path="/org/a" name="org.a" mask="send"'`}, event.Failure, "org.a", "denied"},
		{[]string{`AVC apparmor="DENIED" ` + apparmor}, event.Failure, "/etc/a.conf", "violated-apparmor-policy /etc/a.conf (denied: open)"},
		{[]string{`APPARMOR_DENIED apparmor="DENIED" ` + apparmor}, event.Failure, "/etc/a.conf", "denied"},
		{[]string{`AVC apparmor="KILLED" ` + apparmor}, event.Failure, "/etc/a.conf", "denied"},
		{[]string{`AVC apparmor="DENIED" operation="capable" profile="tool" capname="sys_admin"`, good}, event.Failure, "sys_admin", "denied"},
		{[]string{`AVC apparmor="ALLOWED" ` + apparmor + ` denied_mask="r"`}, event.Success, "/etc/a.conf", "permissive"},
		{[]string{`AVC apparmor="AUDIT" ` + apparmor}, event.Success, "/etc/a.conf", "was-granted-access-to"},
		{[]string{`AVC apparmor="STATUS" operation="profile_load" name="tool"`, good}, event.Success, "tool", "changed-apparmor-policy tool (profile_load)"},
		{[]string{`AVC apparmor="STATUS" operation="profile_remove" error=-2 name="tool"`}, event.Failure, "tool", ""},
		{[]string{`AVC lsm=SMACK fn=smack_file_open action=denied subject="a" object="b" requested=r path="/c"`}, event.Failure, "/c", "denied"},
		{[]string{seccomp + "0x0"}, event.Failure, "ptrace", "denied"},
		{[]string{seccomp + "0x80000000"}, event.Failure, "ptrace", "denied"},
		{[]string{seccomp + "0x50001"}, event.Failure, "ptrace", "denied"},
		{[]string{seccomp + "0x7ffc0000"}, event.Success, "ptrace", "permissive"},
		{[]string{seccomp + "0x7ff00000"}, "", "ptrace", ""},
		{inApp("NORMAL a", "FANOTIFY resp=2", good), event.Failure, "/srv/app/a", "denied"},
		{inApp("NORMAL a", "FANOTIFY resp=1", good), event.Success, "/srv/app/a", "granted"},
		{[]string{`LANDLOCK_ACCESS domain=1a blockers=fs.read_file path="/a"`}, event.Failure, "/a", "denied"},
		{[]string{`UNKNOWN[1423] domain=1a blockers=fs.read_file path="/a"`}, event.Failure, "/a", "denied"},
		{[]string{`IPE_ACCESS ipe_op=EXECUTE enforcing=1 path="/a" rule="DEFAULT action=DENY"`}, event.Failure, "/a", "denied"},
		{[]string{`IPE_ACCESS ipe_op=EXECUTE enforcing=0 path="/a" rule="DEFAULT action=DENY"`}, event.Success, "/a", "permissive"},
		{[]string{`USER pid=1 msg='apparmor="DENIED" name="/a" res=success'`}, event.Success, "", ""},
	} {
		e := decodeOne(t, c.records...)
		if e.Outcome != c.outcome || e.Target != c.target || !strings.Contains(e.Text, c.says) {
			t.Errorf("%q\nhas the outcome %q, the target %q and the text %q", c.records, e.Outcome, e.Target, e.Text)
		}
	}
}

func TestCallsAndArchitectures(t *testing.T) {
	for _, c := range []struct {
		arch   string
		number int
		want   string
	}{
		{amd64, 437, "x86_64 openat2 opened-file"},
		{amd64, 466, "x86_64 removexattrat changed-file-attributes-of"},
		{amd64, 471, "x86_64 rseq_slice_yield rseq_slice_yield"},
		{amd64, 404, "x86_64 404 404"},
		{amd64, 0x40000000 + 520, "x86_64 execve executed"},
		{amd64, 0x40000000 + 87, "x86_64 unlink deleted"},
		{i386, 212, "i386 chown32 changed-file-ownership-of"},
		{i386, 404, "i386 clock_settime64 changed-system-time"},
		{"c00000f3", 221, "riscv64 execve executed"},
		{"c00000f3", 258, "riscv64 riscv_hwprobe riscv_hwprobe"},
		{"400000f3", 405, "riscv32 clock_adjtime64 changed-system-time"},
		{"c0000102", 276, "loongarch64 renameat2 renamed"},
		{"28", 11, "armeb execve executed"},
		{"80000015", 469, "ppc64 file_setattr changed-file-attributes-of"},
		{"c0000008", 5437, "mipsel64 openat2 opened-file"},
		{"c0000008", 437, "mipsel64 437 437"},
	} {
		e := decodeOne(t, call(c.arch, c.number, succeeded))
		if got := e.at("event.data.arch") + " " + e.at("event.data.syscall") + " " + e.at("event.summary.action"); got != c.want {
			t.Errorf("%s %d is %q, want %q", c.arch, c.number, got, c.want)
		}
	}
	for enriched, want := range map[string]string{"brand_new": "brand_new", "unknown-syscall(999)": "999"} {
		if got := decodeOne(t, call(amd64, 999, succeeded)+"\x1dSYSCALL="+enriched).at("event.data.syscall"); got != want {
			t.Errorf("%s is %s", enriched, got)
		}
	}
}

func TestAddresses(t *testing.T) {
	const v4, v6 = "C822C00002070000000000000000", "C8220000000020010DB800000000000000000000000700000000"
	for _, c := range []struct{ call, address, want string }{
		{call(amd64, 288, succeeded), "0200" + v4, "192.0.2.7"},
		{call(amd64, 288, succeeded), "0A00C8220000000000000000000000000000FFFFC000020700000000", "192.0.2.7"},
		{call(s390x, 364, succeeded), "0002" + v4, "192.0.2.7"},
		{call(s390x, 102, succeeded+" a0=12"), "000A" + v6, "2001:db8::7"},
		{call(i386, 102, succeeded+" a0=5"), "0200" + v4, "192.0.2.7"},
		{call("80000015", 330, succeeded), "0002" + v4, "192.0.2.7"},
		{call("c0000015", 330, succeeded), "0200" + v4, "192.0.2.7"},
		{call(amd64, 288, succeeded), "0002" + v4, ""},
	} {
		if got := decodeOne(t, c.call, "SOCKADDR saddr="+c.address).IP; got != c.want {
			t.Errorf("%s, %s: got %q", c.call, c.address, got)
		}
	}
	if got := decodeOne(t, call(s390x, 362, succeeded), "SOCKADDR saddr=00012F7200").Target; got != "/r" {
		t.Errorf("a big-endian Unix socket is %q", got)
	}
	if got := decodeOne(t, `USER_LOGIN msg='op=login addr=::ffff:192.0.2.7 res=failed'`).IP; got != "192.0.2.7" {
		t.Errorf("a mapped address is %q", got)
	}
}

func TestNodes(t *testing.T) {
	long := strings.Repeat("a", 300)
	for node, want := range map[string]string{
		"db-1.example.org.": "db-1.example.org.", "fe80::1%eth0": "fe80::1%eth0", "(none)": "(none)", "": "h", "café": "café",
		"rack 4 db": "rack 4 db", "type=a": "type=a", `a"b\c=d`: `a"b\c=d`, "caf\xe9": `caf\xe9`, long: long,
	} {
		prefix := "node=" + node + " "
		events := decodeAll(t, Encoder{Host: "h"}, prefix+oneEvent(execve)+prefix+oneEvent(`EXECVE argc=1 a0="id"`))
		if len(events) != 1 || events[0].Sender != want || events[0].Text != "id" {
			t.Errorf("%q: got %d events, the first from %q", node, len(events), events[0].Sender)
		}
	}
	if e := decodeAll(t, Encoder{Host: "h"}, "node=db tynode=db "+oneEvent(execve))[0]; e.Sender != "h" || e.Type != "unparsed" {
		t.Errorf("a torn line made the sender %q", e.Sender)
	}
}
