package sink

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

func TestAnEpisodeIsToldOnceAndABlipNever(t *testing.T) {
	// Each character is one look, 5 s after the last, and x is one that found a failure.
	calm := strings.Repeat(".", 12)
	for looks, want := range map[string]string{
		calm + calm:                          "",
		"xxxxx" + calm + "xxxxx" + calm:      "",
		"x.........x" + calm:                 "",
		"xxxxxx":                             "raised at 5 ",
		strings.Repeat("x", 100) + calm:      "raised at 5 over at 111 ",
		"x..x..x..x..x..x" + calm:            "raised at 15 over at 27 ",
		"xxxxxx...........xxxxxx" + calm:     "raised at 5 over at 34 ",
		"xxxxxx" + calm + "xxxxxx" + calm:    "raised at 5 over at 17 raised at 23 over at 35 ",
		"xxxxxx" + calm + "x" + calm + "...": "raised at 5 over at 17 ",
	} {
		var e episode
		var got strings.Builder
		at := time.Now()
		for i, look := range looks {
			from := at
			at = at.Add(usualPace.look)
			if change := e.note(usualPace, from, at, look == 'x'); change != unchanged {
				fmt.Fprint(&got, map[turn]string{raised: "raised", over: "over"}[change], " at ", i, " ")
			}
		}
		if got.String() != want {
			t.Errorf("%s: got %q, want %q", looks, &got, want)
		}
	}
}

// watchCommits runs the alarm alone. It has no read side, so it would crash if it used one.
func watchCommits(t *testing.T, tr *trailtest.Trail, setup *Setup) {
	s := New(Options{Writer: tr.Writer, PublicURL: "https://cairn.example", Metrics: prometheus.NewRegistry()}, setup)
	s.pace = quickPace
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		s.WatchCommits(ctx, Instance{Host: "cairn-1", Store: func() event.StoreCondition { return event.StoreCondition{OnPostgres: true} }})
	})
	t.Cleanup(func() { cancel(); running.Wait() })
}

func (rc *receiver) awaitPosts(t *testing.T, n int) []post {
	t.Helper()
	await(t, fmt.Sprint("message number ", n), func() bool { return len(rc.posts(t)) >= n })
	return rc.posts(t)
}

const alarmLine, allClearLine = "|Events cannot be stored> on `cairn-1`", "|Events are being stored again> on `cairn-1`"

func TestPeopleAreToldWhilePostgreSQLIsDown(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	tr := trailtest.Open(t, trail.Location{Data: t.TempDir(), Database: cluster.URL(t)})
	chat, flaky, siem := receive(t), receive(t), receive(t)
	mailServer, _, inbox := serveMail(t, "plain")
	flaky.answerWith(func(http.ResponseWriter, *http.Request, []byte) int { return 500 })
	watchCommits(t, tr, configure(t, "webhook", siem.URL, fmt.Sprintf(`secret_file = "secret"
		[[sink]]
		name = "chat"
		kind = "slack"
		q = "nothing"
		url = %q
		[[sink]]
		name = "flaky"
		kind = "slack"
		url = %q
		[[sink]]
		name = "mail"
		kind = "email"
		url = "smtp://%s"
		from = "cairn@example.com"
		to = "ops@example.com"
		[[sink]]
		name = "copies"
		kind = "webhook"
		url = %q`, chat.URL, flaky.URL, mailServer, siem.URL)))

	cluster.Stop(t)
	contains(t, chat.awaitPosts(t, 1)[0].Text, alarmLine, "Check that PostgreSQL is running, can be reached and has room.")
	contains(t, string((<-inbox).message), "Subject: Cairn: Events cannot be stored on cairn-1")
	flaky.answerWith(nil)
	contains(t, flaky.awaitPosts(t, 1)[0].Text, alarmLine)

	cluster.Revive(t)
	for _, rc := range []*receiver{chat, flaky} {
		contains(t, rc.awaitPosts(t, 2)[1].Text, allClearLine)
	}
	contains(t, string((<-inbox).message), "Subject: Cairn: Events are being stored again on cairn-1")
	if len(chat.posts(t)) != 2 || len(siem.posts(t)) != 0 {
		t.Errorf("the chat got %+v, and the webhooks %+v", chat.posts(t), siem.posts(t))
	}
}

// A fillable is a SQLite file that may not grow while full is set. SQLite then fails as on a full disk.
type fillable struct {
	store.Backend
	full *atomic.Bool
}

func (f fillable) Lock(ctx context.Context, conn *sql.Conn) (event.Time, error) {
	pages := 1 << 30
	if f.full.Load() {
		pages = 1
	}
	if _, err := conn.ExecContext(ctx, fmt.Sprint("pragma max_page_count = ", pages)); err != nil {
		return 0, err
	}
	return f.Backend.Lock(ctx, conn)
}

func TestPeopleAreToldWhenDeliveriesDoNotFitAlthoughPingsDo(t *testing.T) {
	t.Parallel()
	tr := trailtest.OnSQLite(t)
	var full atomic.Bool
	tr.Wrap = func(b store.Backend) store.Backend { return fillable{b, &full} }
	tr.Start()
	full.Store(true)
	chat := receive(t)
	watchCommits(t, tr, configure(t, "slack", chat.URL))

	await(t, "the alarm", func() bool {
		_, err := tr.Writer.Submit(t.Context(), tr.Batch(trailtest.Jobs("a", 1, 200)...))
		if err == nil || !strings.Contains(err.Error(), "full") {
			t.Fatalf("the delivery got %v", err)
		}
		must(t, tr.Writer.Ping(t.Context()))
		return len(chat.posts(t)) > 0
	})
	contains(t, chat.posts(t)[0].Text, alarmLine)
	full.Store(false)
	tr.Send(trailtest.Jobs("a", 1, 200)...)
	contains(t, chat.awaitPosts(t, 2)[1].Text, allClearLine)
}
