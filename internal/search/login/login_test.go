package login_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/search/login"
	"cairn/internal/source/auditd"
	"cairn/internal/testkit/trailtest"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

var must = trailtest.Must

var noon = event.ParseTime("2026-01-05T12:00:00Z")

func decoded() (elements []string) {
	var a auditd.Assembler
	emit := func(g *auditd.Group) {
		elements = append(elements, string(auditd.Encoder{Host: "web-01"}.Append(nil, g)))
	}
	for line := range bytes.Lines(sample.AuditLog()) {
		a.Add(bytes.TrimSuffix(line, []byte("\n")), emit)
	}
	a.Flush(emit)
	return elements
}

func story(t *testing.T, tr *trailtest.Trail, e event.Event) (found login.Login, steps []login.Step) {
	t.Helper()
	found, err := login.Of(t.Context(), tr.View(), &e)
	must(t, err)
	for after := (*search.Cursor)(nil); ; {
		page, next, err := login.Story(t.Context(), tr.View(), found, after, 100)
		must(t, err)
		steps = append(steps, page...)
		after = next
		if next == nil {
			return found, steps
		}
	}
}

func TestTheRecordedLoginsEndAtTheReboot(t *testing.T) {
	reboot := event.ParseTime("2026-12-25T16:59:14Z")
	recordings := map[string][]string{"decoded": decoded(), "corvo": strings.Split(strings.TrimSpace(string(sample.Events())), "\n")}
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		for name, elements := range recordings {
			for loss, lost := range map[string][]string{
				"whole": nil,
				"bare":  {`"record_type":"login"`, `"record_type":"daemon_`, `"session":"unset"`, `"session":"0"`},
			} {
				host := name + "-" + loss
				var sent []string
				for _, e := range elements {
					// The third login is nine tenths of the recording, and is not reused.
					if !slices.ContainsFunc(lost, func(s string) bool { return strings.Contains(e, s) }) &&
						(host == "corvo-bare" || !strings.Contains(e, `"session":"3"`)) {
						sent = append(sent, strings.Replace(e, `"host":"web-01"`, `"host":"`+host+`"`, 1))
					}
				}
				// The second boot may arrive first.
				tr.Send(sent[len(sent)-100:]...)
				tr.Send(sent[:len(sent)-100]...)
				logins := map[string][]event.Event{}
				for _, e := range tr.Events("sender:" + host + ` NOT session:unset NOT session:0 NOT session:""`) {
					key := fmt.Sprint(e.Session, e.OccurredAt > reboot)
					logins[key] = append(logins[key], e)
				}
				if len(logins) < 4 {
					t.Fatalf("%s has %d logins", host, len(logins))
				}
				for key, want := range logins {
					slices.SortStableFunc(want, func(a, b event.Event) int { return a.OccurredAt.Std().Compare(b.OccurredAt.Std()) })
					for _, e := range []event.Event{want[0], want[len(want)-1]} {
						found, got := story(t, tr, e)
						if !slices.EqualFunc(got, want, func(s login.Step, e event.Event) bool { return s.Event == e && s.PID != "" }) ||
							!slices.ContainsFunc(got, func(s login.Step) bool { return s.PPID != "" }) || found.AUID != e.AUID {
							t.Errorf("%s, %s, from %s: got %d events in %+v, want %d", host, key, e.ID, len(got), found, len(want))
						}
						if name == "decoded" && e.Session == "1" && found.Actor != "alice" {
							t.Errorf("%s: the actor is %q", host, found.Actor)
						}
					}
				}
			}
		}
		if _, err := login.Of(t.Context(), tr.View(), &tr.Events("session:unset")[0]); !errors.Is(err, login.ErrNoLogin) {
			t.Errorf("a service's event: %v", err)
		}
	})
}

func TestWhatEndsALogin(t *testing.T) {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	// Events are ten seconds apart: a serial, then a type, session and auid if unusual.
	for name, test := range map[string]struct {
		events string
		want   int
	}{
		"a blocked call":              {"100 101 9000 102 103", 5},
		"a blocked call comes first":  {"98,x,unset 99,x,unset 9000 102 103", 3},
		"a clock set back":            {"100 104 105 106 101 107 102", 7},
		"auditd restarts":             {"100 7,daemon_end,unset 8,daemon_start,unset 101", 2},
		"a refused change of auid":    {"100 101,login,1,1000,fail 102", 3},
		"a reboot, seen by a service": {"100 101 3,x,unset 500", 2},
		"a reboot, announced":         {"100 101 200,system_boot,unset 500", 2},
		"another LOGIN":               {"100 101 500,login 501", 2},
		"another person":              {"100 101 500,x,1,1001", 2},
	} {
		for i, short := range strings.Fields(test.events) {
			v := []string{"", "syscall", "1", "1000", "success"}
			copy(v, strings.Split(short, ","))
			tr.Send(fmt.Sprintf(`{"host":%q,"id":%q,"event":{"@timestamp":%q,"record_type":%q,"session":%q,"user":{"ids":{"auid":%q}},"result":%q}}`,
				name, v[0], noon.Add(time.Duration(i)*10*time.Second), v[1], v[2], v[3], v[4]))
		}
		if _, got := story(t, tr, tr.Events(`session:1 sender:"` + name + `"`)[0]); len(got) != test.want {
			t.Errorf("%s: got %d events, want %d", name, len(got), test.want)
		}
	}
}
