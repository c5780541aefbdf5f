package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"cairn/internal/event"
	"cairn/internal/testkit/trailtest"
)

// These faults strike the work that moves and removes events, while the load goes on.

// keepingCommand goes round the wires, whose traps are meant for the servers.
func (r *rack) keepingCommand(i int, args ...string) *exec.Cmd {
	cmd := r.servers[i].command(r.t.Context(), binary, args...)
	cmd.Env = append(cmd.Env, "CAIRN_DATABASE="+r.direct)
	return cmd
}

// finish runs a command to its end. A server may be doing the same work, so it is given several tries.
func (r *rack) finish(i int, args ...string) {
	var said []byte
	defer func() {
		if r.t.Failed() {
			r.t.Logf("cairn %q: %s", args, said)
		}
	}()
	Await(r.t, "cairn "+args[0], func() bool {
		cmd := r.keepingCommand(i, args...)
		said, _ = cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() == 1 {
			r.t.Fatal("it found a problem")
		}
		return cmd.ProcessState.Success()
	})
}

// interrupt gives a command as long as a random number of batches take.
func (r *rack) interrupt(i int, args ...string) {
	cmd := r.keepingCommand(i, args...)
	must(r.t, cmd.Start())
	r.load.awaitBatches(r.t, 1+r.random.Int64N(60))
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// killRedaction erases a new secret from between two other events, at the second attempt.
func (r *rack) killRedaction(i int) {
	s := r.servers[i]
	r.secrets++
	id := fmt.Sprint("secret-", r.secrets)
	before, after := trailtest.Element("typist", id+"-before"), trailtest.Element("typist", id+"-after")
	s.sendUntilStored(before, trailtest.Element("typist", id, "hunter2"), after)
	r.bystanders = append(r.bystanders, before, after)
	// A search is refused while the database is away, or if a month leaves under it.
	var found struct{ Events []event.Event }
	Await(r.t, "a search", func() bool {
		reply, _ := s.Try(s.URL+"/api/events?q=sender:typist+id:"+id, readToken, nil)
		return reply.Status == 200 && json.Unmarshal([]byte(reply.Body), &found) == nil
	})
	position := found.Events[0].Position
	if r.random.IntN(2) == 0 {
		r.finish(i, "seal")
	}
	args := []string{"redact", fmt.Sprint(position), "--reason", "a password", "--any-size"}
	r.interrupt(i, args...)
	r.finish(i, args...)
}

// killArchiving brings an old month back, and sends it to the archive again. It interrupts both.
func (r *rack) killArchiving(i int) {
	month := r.oldMonths[r.random.IntN(len(r.oldMonths))].String()
	r.finish(i, "retention", "apply")
	restore := []string{"archive", "restore", month, "--days", "0"}
	r.interrupt(i, restore...)
	_ = r.keepingCommand(i, restore...).Run() // It refuses a month that is back already.
	r.interrupt(i, "retention", "apply")
}

// Each of the earlier months has so many events of each of so many sources, for killSourceDrop to use up.
const (
	noisySources = 8
	noisyEvents  = 50
)

// killSourceDrop gives one more source a short period, and drops it at the second attempt. One old
// month is then in the database too, as rows or as segments.
func (r *rack) killSourceDrop(i int) {
	if r.shortened == noisySources {
		return
	}
	r.finish(i, "retention", "apply")
	// A month that was restored while the clock was ahead is still promised its stay, and so keeps
	// its sources. Restoring it again ends that stay now.
	for _, month := range r.oldMonths {
		r.finish(i, "archive", "restore", month.String(), "--days", "0")
	}
	r.finish(i, "retention", "apply")
	r.finish(i, "archive", "restore", r.oldMonths[r.random.IntN(len(r.oldMonths))].String(), "--days", "0")
	if r.random.IntN(2) == 0 {
		r.finish(i, "seal")
	}
	r.servers[i].Write("short.toml", fmt.Sprintf(
		"[archive]\nafter_months = 0\nfolder = 'archive'\n[[source]]\nname = 'noisy-%d'\nkind = 'corvo'\nretention_months = 1\n", r.shortened))
	r.shortened++
	apply := []string{"retention", "apply", "--config", "short.toml"}
	r.interrupt(i, apply...)
	r.finish(i, apply...)
}

func (r *rack) wantOnlyShortenedSourcesGone() {
	for n := range noisySources {
		want := len(r.oldMonths) * noisyEvents
		if n < r.shortened {
			want = 0
		}
		if got := r.servers[0].Count(fmt.Sprintf("source:noisy-%d+(sender:month-0+OR+sender:month-1)", n)); got != want {
			r.t.Errorf("the old months have %d events of noisy-%d, and should have %d", got, n, want)
		}
	}
}

func (r *rack) wantNoSecret(stored []string) {
	for _, element := range stored {
		if strings.Contains(element, "hunter2") {
			r.t.Errorf("a redacted event is there: %s", element)
		}
	}
}
