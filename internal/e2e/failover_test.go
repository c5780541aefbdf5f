package e2e

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

// A pair is a primary and its streaming standby, with one database.
type pair struct {
	t                *testing.T
	primary, standby *pgtest.Cluster
	// direct is the database on the primary, and url is that on whichever of the two takes writes.
	direct, url string
}

func newPair(t *testing.T, synchronous bool) *pair {
	t.Parallel()
	p := &pair{t: t, primary: pgtest.Start(t)}
	p.direct = p.primary.URL(t)
	p.standby = p.primary.Standby(t)
	p.url = strings.Replace(p.direct, p.primary.Address(), p.primary.Address()+","+p.standby.Address(), 1) + "&target_session_attrs=read-write"
	if synchronous {
		p.primary.Set(t, "synchronous_standby_names", "*")
	}
	return p
}

func (p *pair) replicaURL() string {
	return strings.Replace(p.direct, p.primary.Address(), p.standby.Address(), 1)
}

// twoInstances share a key, and have a pin each.
func (p *pair) twoInstances() (a, b *Server) {
	a, b = NewServer(p.t, p.url), NewServer(p.t, p.url)
	b.Dir = a.Dir
	b.Env = append(b.Env, "CAIRN_PIN_FILE=pin-b")
	return a, b
}

func (s *Server) sendUntilStored(elements ...string) {
	s.t.Helper()
	Await(s.t, "ingest to resume", func() bool {
		reply, _ := s.Try(s.URL+"/api/ingest", ingestToken, trailtest.Array(elements...))
		return reply.Status == 204
	})
}

func (s *Server) end() int64 {
	s.t.Helper()
	checkpoint, err := ledger.ParseCheckpoint(s.Get("/api/checkpoint"))
	must(s.t, err)
	return checkpoint.End()
}

func (s *Server) awaitReads() {
	s.t.Helper()
	Await(s.t, "reads to resume", func() bool {
		reply, _ := s.Try(s.URL+"/api/findings", readToken, nil)
		return reply.Status == 200
	})
}

// findings leaves out outages, which a slow failover honestly is.
func (s *Server) findings() []event.Finding {
	s.t.Helper()
	s.awaitReads()
	all := GetJSON[struct{ Findings []event.Finding }](s, "/api/findings").Findings
	return slices.DeleteFunc(all, func(f event.Finding) bool { return f.Kind == "outage" })
}

func TestASynchronousFailoverUnderLoadLosesNothing(t *testing.T) {
	for name, fail := range map[string]func(*testing.T, *pair){
		"crashed": func(t *testing.T, p *pair) { p.primary.Stop(t) },
		"frozen":  func(t *testing.T, p *pair) { p.primary.Freeze(t) },
		// The old primary goes on answering reads, but no commit there can finish.
		"not fenced": func(*testing.T, *pair) {},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t, true)
			s := NewServer(t, p.url).Start()
			l := startLoad(t, s, func() string { return s.URL })
			l.awaitBatches(t, 20)
			fail(t, p)
			p.standby.Promote(t)
			l.awaitBatches(t, 40)
			l.stopping.Store(true)
			l.senders.Wait()

			if found := s.findings(); len(found) > 0 {
				t.Errorf("false findings: %+v", found)
			}
			// The server's own reads must have followed its writer.
			acknowledged := slices.Concat(l.sent[:]...)
			stored := exported(s, "source:agents")
			slices.Sort(acknowledged)
			slices.Sort(stored)
			if !slices.Equal(stored, acknowledged) {
				t.Errorf("%d events are stored, and %d were acknowledged", len(stored), len(acknowledged))
			}
			s.Stop()
			s.Database = p.replicaURL()
			Contains(t, s.Run(0, "verify"), "OK:")
		})
	}
}

func TestAnAsynchronousFailoverUnderLoadNamesWhatItLost(t *testing.T) {
	p := newPair(t, false)
	s := NewServer(t, p.url).Start()
	l := startLoad(t, s, func() string { return s.URL })
	l.awaitBatches(t, 10)
	p.primary.AwaitStandby(t)
	p.standby.Stop(t)
	l.awaitBatches(t, 10)
	p.primary.Stop(t)
	p.standby.Restart(t)
	p.standby.Promote(t)
	l.awaitBatches(t, 20)
	l.stopping.Store(true)
	l.senders.Wait()

	found := s.findings()
	if len(found) != 1 || found[0].Kind != event.KindLedgerBreak {
		t.Fatalf("got the findings %+v", found)
	}
	var first, last int
	_, named, _ := strings.Cut(found[0].Detail, "Positions ")
	_, err := fmt.Sscanf(named, "%d to %d", &first, &last)
	must(t, err)
	acknowledged, stored := len(slices.Concat(l.sent[:]...)), len(exported(s, "source:agents"))
	if lost := acknowledged - stored; lost == 0 || lost > last-first+1 {
		t.Errorf("%d events are lost, and the finding says: %s", lost, found[0].Detail)
	}
}

func TestALossIsNamedThoughAnotherInstanceReusedItsPositions(t *testing.T) {
	p := newPair(t, false)
	a, b := p.twoInstances()
	a.Start().Send(trailtest.Jobs("a", 1, 10)...)
	first := a.end()
	p.primary.AwaitStandby(t)
	p.standby.Stop(t)
	a.Send(trailtest.Jobs("a", 11, 20)...)
	a.Send(trailtest.Jobs("a", 21, 25)...)
	last := a.end() - 1
	a.Kill()
	p.primary.Stop(t)
	p.standby.Restart(t)
	p.standby.Promote(t)
	b.Start().Send(trailtest.Jobs("b", 1, 50)...)

	a.Start()
	found := b.findings()
	if len(found) != 1 {
		t.Fatalf("got the findings %+v", found)
	}
	named := fmt.Sprintf("Positions %d to %d were signed, and are lost or can no longer be proven. Other events may now", first, last)
	Contains(t, found[0].Detail, named)
	Contains(t, a.Run(1, "verify"), named)
}

// A commit that Cairn gives up on must stay out of sight, or a witness could be shown a checkpoint
// that a failover then loses.
func TestACommitThatWaitsForItsStandbyIsNotSeenUntilItHasIt(t *testing.T) {
	p := newPair(t, true)
	s := NewServer(t, p.url).Start()
	s.Send(trailtest.Jobs("a", 1, 2)...)
	before := s.end()
	p.standby.Stop(t)
	s.Want(503, "/api/ingest", ingestToken, trailtest.Array(trailtest.Jobs("a", 3, 4)...))
	s.AwaitOutput("synchronous standby")
	s.Want(503, "/readyz", "", nil)
	if got := s.end(); got != before {
		t.Errorf("the trail ends at %d, and the standby has it up to %d", got, before)
	}
	p.standby.Restart(t)
	s.sendUntilStored(trailtest.Jobs("a", 3, 4)...)
	Contains(t, s.Get("/api/count?q=source:agents"), `"count":4,`)
	Contains(t, s.Run(0, "verify"), "OK:")
}

func TestSIGTERMEndsAServerWhoseDatabaseIsFrozen(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	s := NewServer(t, cluster.URL(t)).Start()
	l := startLoad(t, s, func() string { return s.URL })
	l.awaitBatches(t, 5)
	cluster.Freeze(t)
	l.stopping.Store(true)
	s.Signal(syscall.SIGTERM)
	s.AwaitExit()
}

func TestALaggingReplicaIsNoDamage(t *testing.T) {
	p := newPair(t, false)
	s := NewServer(t, p.direct)
	s.Env = append(s.Env, "CAIRN_READ_DATABASE="+p.replicaURL())
	s.Start().Send(trailtest.Jobs("a", 1, 10)...)
	p.primary.AwaitStandby(t)
	p.standby.Exec(t, "select pg_wal_replay_pause()")
	s.Send(trailtest.Jobs("a", 11, 20)...)
	s.Stop()
	s.Start()
	Await(t, "the server's own check", func() bool { return strings.Contains(s.Get("/api/integrity"), `"whole"`) })
	Contains(t, s.Run(2, "verify"), "is a replica, and has yet to receive positions")

	p.standby.Exec(t, "select pg_wal_replay_resume()")
	Contains(t, s.Run(0, "verify"), "OK:")
	Contains(t, s.Get("/api/count?q="+url.QueryEscape("source:agents")), `"count":20,`)
	if found := s.findings(); len(found) > 0 {
		t.Errorf("false findings: %+v", found)
	}
}
