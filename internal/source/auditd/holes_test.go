package auditd

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/cli/demo/sample"
)

func TestHolesBetweenLinesChangeNothing(t *testing.T) {
	clean := sample.Jobs(1, 3) + "node=db " + oneEvent("USER pid=1")
	want := assemble(clean)
	rapid.Check(t, func(t *rapid.T) {
		var log strings.Builder
		for _, line := range strings.SplitAfter(clean, "\n") {
			log.WriteString(rapid.SampledFrom([]string{"", "\x00", strings.Repeat("\x00", 4096), "\x00\x00\n"}).Draw(t, "hole") + line)
		}
		if got := assemble(log.String()); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %d events, want %d", len(got), len(want))
		}
	})
}

func TestACrashAnywhereInALineSparesTheNext(t *testing.T) {
	torn := "node=db " + strings.TrimSpace(oneEvent(execve))
	next := "node=db " + record("DAEMON_START", 1, "op=start res=success")
	for cut := 1; cut <= len(torn); cut++ {
		events := decodeAll(t, Encoder{Host: "h"}, torn[:cut]+"\x00\x00\x00"+next)
		i := slices.IndexFunc(events, func(e decoded) bool { return e.Type == "daemon_start" })
		if len(events) != 2 || i < 0 || events[i].Sender != "db" {
			t.Fatalf("cut at %d: got %+v", cut, events)
		}
		rest := events[1-i]
		if !strings.Contains(rest.at("raw"), torn[:cut]) || rest.at("event.data.op") != "null" {
			t.Fatalf("cut at %d: the torn line became %s", cut, rest.at("event"))
		}
	}
}
