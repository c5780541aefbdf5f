package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/testkit/trailtest"
)

func TestPagesAndCounts(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		r.Send(trailtest.Jobs("a", 1, 6)...)
		var pages []string
		for cursor := new(""); cursor != nil; {
			page := get[struct {
				Events []event.Event
				Next   *string
			}](r, "/api/events?limit=3&cursor="+*cursor)
			ids := ""
			for _, e := range page.Events {
				ids += e.ID
			}
			pages, cursor = append(pages, ids), page.Next
		}
		if !slices.Equal(pages, []string{"654", "321"}) {
			t.Errorf("the pages are %q", pages)
		}
		for params, want := range map[string]int{
			"": 6, "q=%22JOB+2%22": 1, "q=host:b": 0, "q=%00%ff": 0, "from=2026-01-05T10:00:00Z": 6, "to=2026-01-05T10:00:00Z": 0,
			"to=2026-01-06": 6, "to=2026-01-06&clock=received": 0,
		} {
			if got := get[struct{ Count int }](r, "/api/count?"+params).Count; got != want {
				t.Errorf("%s: counted %d, want %d", params, got, want)
			}
		}
		for path, words := range map[string]string{
			"/api/events?q=nothing": `{"events":[],"next":null,"warnings":[]}`, "/api/count?q=acter:x": `"warnings":["`,
			"/api/events/2": `"position":2,"source":"agents","sender":"a","id":"3"`, "/api/senders": `"events":6`, "/api/findings": `{"findings":[]}`,
		} {
			if text := r.text(path); !strings.Contains(text, words) {
				t.Errorf("%s: got %s, want %s", path, text, words)
			}
		}
	})
}

func TestProofs(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		key, err := ledger.ParseVerifier(r.text("/api/key"))
		must(t, err)
		elements := append(trailtest.Jobs("a", 1, 299), "{\"id\":\"<\xff\\u0000>\",\"big\":18446744073709551617}")
		var kept []ledger.Checkpoint
		for batch := range slices.Chunk(elements, 128) {
			r.Send(batch...)
			c, err := key.Open(r.text("/api/checkpoint"))
			must(t, err)
			kept = append(kept, c)
		}
		for _, position := range []int{0, 255, 256, 299} {
			path := fmt.Sprint("/api/events/", position)
			raw, proof := r.text(path+"/raw"), get[*ledger.Inclusion](r, path+"/proof")
			if err := ledger.CheckInclusion(proof, []byte(raw), key); err != nil || raw != elements[position] {
				t.Errorf("position %d, %q: %v", position, raw, err)
			}
		}
		for _, old := range kept {
			reply := get[struct {
				Hashes     []ledger.Hash
				Checkpoint string
			}](r, fmt.Sprint("/api/consistency?size=", old.Size))
			if c, err := key.Open(reply.Checkpoint); err != nil || c.Size != 300 || !ledger.CheckConsistency(reply.Hashes, c, old) {
				t.Errorf("from size %d: %+v, %v", old.Size, reply, err)
			}
		}
		r.Tamper("update audit_event set actor = 'other' where position = 7")
		r.call(503, "read", "GET /api/events/7/proof", "")
	})
}

func TestAcknowledge(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		r.Send(trailtest.Element("a", "1", "one"), trailtest.Element("a", "1", "other"))
		const line = "POST /api/findings/2/acknowledge"
		for _, body := range []string{``, `{"note":" \n"}`, `note=x`, `{"note":1}`, `{"note":"a"} and more`, `{"note":"` + strings.Repeat("x", maxBody) + `"}`} {
			r.call(400, "admin", line, body)
		}
		r.call(404, "admin", "POST /api/findings/1/acknowledge", `{"note":"seen"}`)
		r.call(409, "admin", line, `{"note":"seen","position":1}`)
		r.call(204, "admin", line, `{"note":"a cloned host","position":2}`)
		found := get[struct{ Findings []finding }](r, "/api/findings").Findings
		if len(found) != 1 || found[0].State != event.Acknowledged || found[0].Note != "a cloned host" || found[0].AcknowledgedBy != "admin" || found[0].Advice == "" {
			t.Errorf("got %+v", found)
		}
		r.MustVerify()
	})
}
