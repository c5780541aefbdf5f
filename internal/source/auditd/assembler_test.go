package auditd

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func record(name string, serial int, fields string) string {
	return fmt.Sprintf("type=%s msg=audit(1.000:%d): %s\n", name, serial, fields)
}

// outline makes a log of words such as "SYSCALL:1", and tells what was emitted
// in the same words, with "|" where the log was flushed.
func outline(words string) string {
	var a Assembler
	var out []string
	emit := func(g *Group) {
		out = append(out, strings.Join(g.Types(), "+")+strings.TrimPrefix(g.Stamp, "1.000"))
	}
	for word := range strings.FieldsSeq(words) {
		if name, serial, ok := strings.Cut(word, ":"); ok {
			word = fmt.Sprintf("type=%s msg=audit(1.000:%s): ", name, serial)
		}
		a.Add([]byte(word), emit)
	}
	out = append(out, "|")
	a.Flush(emit)
	return strings.Join(out, " ")
}

func TestWhereEventsEnd(t *testing.T) {
	for log, want := range map[string]string{
		"SYSCALL:1 SYSCALL:2 EXECVE:1 EXECVE:2 PROCTITLE:2 PROCTITLE:1": "SYSCALL+EXECVE+PROCTITLE:2 SYSCALL+EXECVE+PROCTITLE:1 |",
		"LOGIN:1 USER_START:2 SYSCALL:1 PROCTITLE:1":                    "USER_START:2 LOGIN+SYSCALL+PROCTITLE:1 |",
		"SYSCALL:1 EOE:1 SYSCALL:2 PROCTITLE:2 EOE:2":                   "SYSCALL+EOE:1 SYSCALL+PROCTITLE:2 |",
		"AVC:1 SYSCALL:2 DAEMON_END:3":                                  "DAEMON_END:3 | AVC:1 SYSCALL:2",
		"---- LOGIN:1 ---- PROCTITLE:1 SYSCALL:1 ---- PATH:2 SYSCALL:2": "LOGIN+SYSCALL+PROCTITLE:1 | SYSCALL+PATH:2",
	} {
		if got := outline(log); got != want {
			t.Errorf("%s\n got %s\nwant %s", log, got, want)
		}
	}
}

func TestHostsAndBootsStayApart(t *testing.T) {
	line := record("SYSCALL", 1, "")
	if got := assemble("node=a " + line + "node=b " + line + line + strings.Replace(line, "1.000", "2.000", 1)); len(got) != 4 {
		t.Errorf("%d events, want 4", len(got))
	}
}

func TestKeys(t *testing.T) {
	g := assemble(record("CONFIG_CHANGE", 1, `key="a"`) + record("SYSCALL", 1, "key=610162\x1dX=y"))[0]
	if got := g.Keys(); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
}

func TestNoTwoEventsShareAnIdentity(t *testing.T) {
	filler := strings.Repeat(record("EOE", 9, ""), window)
	for name, c := range map[string]struct {
		log    string
		events int
	}{
		"equal lines that are no record": {"x\nx\n" + record("SYSCALL", 1, "") + "x\nx\n" + record("PROCTITLE", 1, "") + "x\n", 6},
		"late pieces":                    {record("AVC", 1, "n=1") + filler + record("AVC", 1, "n=2"), 2},
		"an endless event":               {strings.Repeat(record("PATH", 1, strings.Repeat("x", maxEvent/3)), 7), 4},
	} {
		identities := map[string]bool{}
		for _, e := range decodeAll(t, Encoder{Host: "h"}, c.log) {
			identities[e.Identity] = true
		}
		if len(identities) != c.events {
			t.Errorf("%s: %d identities, want %d", name, len(identities), c.events)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for _, c := range []struct{ events, size, lines int }{{1, 10, 100_000}, {50, 9000, 2000}, {1 << 30, 10, 3000}, {1 << 30, 9000, 2000}} {
		var a Assembler
		emitted := 0
		for i := range c.lines {
			a.Add([]byte(record("PATH", i%c.events, strings.Repeat("x", c.size))), func(g *Group) { emitted += len(g.Lines) })
		}
		held, size := 0, 0
		for _, g := range a.Open {
			held, size = held+len(g.Lines), size+len(slices.Concat(g.Lines...))
		}
		if emitted+held != c.lines || size > maxHeld || len(a.Open) > window || len(a.Unfinished) > remembered {
			t.Errorf("%+v: %d lines emitted, %d held in %d events and %d bytes", c, emitted, held, len(a.Open), size)
		}
	}
}

func TestSavingChangesNothingAndNoLineIsLost(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string {
		name := rapid.SampledFrom([]string{"SYSCALL", "PATH", "PROCTITLE", "LOGIN", "USER_CMD", "----", "junk\xfe"}).Draw(t, "type")
		if name[0] > 'Z' || name[0] == '-' {
			return name + "\n"
		}
		return rapid.SampledFrom([]string{"", "node=a ", "node=\xff "}).Draw(t, "node") + record(name, rapid.IntRange(1, 3).Draw(t, "serial"), "x=\xe9")
	})
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 0, 40).Draw(t, "lines")
		var got []*Group
		var kept []string
		emit := func(g *Group) {
			got = append(got, g)
			for _, line := range g.Lines {
				kept = append(kept, string(line)+"\n")
			}
		}
		a := &Assembler{}
		for _, line := range lines {
			a.Add([]byte(line), emit)
			saved, err := json.Marshal(a)
			a = (&Assembler{})
			if err != nil || json.Unmarshal(saved, a) != nil {
				t.Fatalf("saving: %v: %s", err, saved)
			}
		}
		a.Flush(emit)
		if !reflect.DeepEqual(got, assemble(strings.Join(lines, ""))) || a.Pending() || a.Held != 0 {
			t.Fatal("the events differ")
		}
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "----\n" })
		slices.Sort(lines)
		if !slices.Equal(lines, slices.Sorted(slices.Values(kept))) {
			t.Fatalf("kept %q", kept)
		}
	})
}
