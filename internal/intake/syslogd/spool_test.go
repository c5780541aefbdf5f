package syslogd

import (
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
)

func TestTheSpoolOutlastsAnOutageARestartAndItsSource(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.start(r.net("tcp"))
		r.backend.down.Store(true)
		want := append(numbers(3000), "same", "same")
		conn := dial(t, "tcp", r.address)
		say(t, conn, want...)
		_, _ = io.WriteString(conn, "99 <13>half")
		conn.Close()
		r.Close()
		equal(t, "during the outage", len(r.texts("source:net")), 0)

		r.backend.down.Store(false)
		restarted := r.Now()
		r.start("")
		r.Close()
		equal(t, "texts", r.texts("source:net"), append(want, "<13>half"))
		equal(t, "dated when it was read", r.Events("source:net")[0].OccurredAt < restarted, true)
		equal(t, "lost", r.lost(), lost{event.LossCutOff: 1})
		r.MustVerify()
	})
}

func TestAnUnknownOutcomeStoresNothingTwice(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.start(r.net("tcp", "max_senders = 1"))
		r.backend.mute.Store(true)
		conn := dial(t, "tcp", r.address)
		for _, text := range numbers(3) {
			say(t, conn, text)
			commits := r.backend.unanswered.Load()
			await(t, "a commit", func() bool { return r.backend.unanswered.Load() > commits })
		}
		_, _ = io.WriteString(conn, "<13>1 - h2 app - - - 3\n99 <13>half")
		conn.Close()
		want := append(numbers(4), "<13>half")
		r.awaitTexts("source:net", want...)
		await(t, "the finding", func() bool { return len(r.lost()) > 0 })
		r.Close()
		equal(t, "never confirmed", r.metric("spool_bytes") > 0, true)

		r.backend.mute.Store(false)
		r.start(r.net("tcp", "max_senders = 5"))
		r.Close()
		equal(t, "after the replay", r.texts("source:net"), want)
		equal(t, "lost", r.lost(), lost{event.LossCutOff: 1})
		equal(t, "spooled", r.metric("spool_bytes"), 0)
	})
}

func TestAFullSpoolHoldsAConnectionBack(t *testing.T) {
	for _, then := range []string{"recovery", "stop"} {
		t.Run(then, func(t *testing.T) {
			r := onSQLite(t)
			r.start(r.net("tcp", "spool_size = '64KiB'"))
			r.backend.down.Store(true)
			say(t, dial(t, "tcp", r.address), numbers(1500)...)
			await(t, "a full spool", func() bool { return r.metric("spool_bytes") >= 64<<10 })
			equal(t, "within its size", r.metric("spool_bytes") < 65<<10, true)
			if then == "stop" {
				r.Close()
				r.start("")
			}
			r.backend.down.Store(false)
			r.awaitTexts("source:net", numbers(1500)...)
			r.Close()
			equal(t, "lost", r.lost(), lost{})
		})
	}
}

func TestAFullSpoolCountsEachDatagramThatItDrops(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("udp", "spool_size = '64KiB'"))
	r.backend.down.Store(true)
	conn, text := dial(t, "udp", r.address), strings.Repeat("x", 20<<10)
	for n := range 10 {
		say(t, conn, text)
		r.awaitMetric("received_total", n+1)
	}
	r.awaitMetric("lost_total", 6)
	r.backend.down.Store(false)
	r.awaitTexts("source:net", slices.Repeat([]string{text}, 4)...)
	await(t, "the finding", func() bool { return r.lost()[event.LossSpoolFull] == 6 })
}

func TestWhatTheKernelDropsIsCounted(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	const sent = 1000
	r := onSQLite(t)
	r.start(r.net("udp"))
	conn, inbox := dial(t, "udp", r.address), &r.feeds["net"].inbox
	inbox.mu.Lock()
	say(t, conn, slices.Repeat([]string{strings.Repeat("x", 30<<10)}, sent)...)
	inbox.mu.Unlock()
	await(t, "each to be read or dropped", func() bool { return r.metric("received_total")+r.metric("lost_total") == sent })
	r.awaitMetric("spool_bytes", 0)
	r.Close()
	stored := len(r.Events("source:net"))
	equal(t, "lost", r.lost(), lost{event.LossInKernel: sent - stored})
}

func TestASpoolThatCannotBeWritten(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("udp"))
	f, conn := r.feeds["net"], dial(t, "udp", r.address)
	readOnly := func(on bool) {
		_, err := f.spool.db.Exec(fmt.Sprint("pragma query_only = ", on))
		must(t, err)
	}
	readOnly(true)
	say(t, conn, "kept in memory")
	await(t, "the failure", func() bool { f.mu.Lock(); defer f.mu.Unlock(); return f.failing })
	readOnly(false)
	r.awaitTexts("source:net", "kept in memory")
	await(t, "an empty spool", func() bool { f.mu.Lock(); defer f.mu.Unlock(); return f.held == 0 })

	readOnly(true)
	say(t, conn, "one", "two")
	r.Close()
	equal(t, "lost", r.lost(), lost{event.LossSpoolFailed: 2})
}

func TestADamagedBatchHoldsNothingUp(t *testing.T) {
	r := onSQLite(t)
	r.start(r.net("tcp"))
	must(t, r.feeds["net"].spool.add(batch{body: []byte("damaged")}))
	say(t, dial(t, "tcp", r.address), "next")
	r.awaitTexts("source:net type:app", "next")
	equal(t, "finding", r.Findings(event.Open)[0].Kind, event.KindUnreadable)
}

func TestTwoServersCannotShareASpool(t *testing.T) {
	r := onSQLite(t)
	for range 2 { // a new spool, and one that exists
		r.start(r.net("tcp"))
		o := r.options
		o.Metrics = nil
		_, err := Start(o, r.setup(r.net("udp")))
		equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "another server is using the spool"), true)
		r.Close()
	}
}

func TestSpoolIsDurableOnMacOS(t *testing.T) {
	s, _, err := openSpool(filepath.Join(t.TempDir(), "spool"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.db.Close()
	var on bool
	if err := s.db.QueryRowContext(t.Context(), "pragma fullfsync").Scan(&on); err != nil || !on {
		t.Errorf("fullfsync is off (%v)", err)
	}
}
