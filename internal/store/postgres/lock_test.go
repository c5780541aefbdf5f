package postgres_test

import (
	"database/sql"
	"runtime"
	"strings"
	"testing"

	"cairn/internal/store/postgres"
	"cairn/internal/testkit/trailtest"
)

// A holder has the ledger lock, and moves only when it is told to.
type holder struct {
	// move returns once the server has seen it, and waits for more.
	move   func()
	commit func() error
}

func hold(t *testing.T, tr *trailtest.Trail, inCopy bool) holder {
	tr.Tamper("create table scratch (v text)")
	conn := connection(t, tr.Store.DB)
	_, err := tr.Store.Backend.Lock(t.Context(), conn)
	must(t, err)
	var pid int
	ask := func() { must(t, conn.QueryRowContext(t.Context(), "select pg_backend_pid()").Scan(&pid)) }
	ask()
	await := func(condition string, args ...any) {
		for value(t, tr.Store.DB, "select count(*) from pg_stat_activity left join pg_stat_progress_copy using (pid) "+
			"where pid = $1 and wait_event = 'ClientRead' and "+condition, append([]any{pid}, args...)...) == "0" {
			runtime.Gosched()
		}
	}
	commit := func() error { return tr.Store.Backend.Commit(t.Context(), conn) }
	if !inCopy {
		return holder{func() { ask(); await("true") }, commit}
	}
	// Each row is larger than the driver's buffer, so it is sent at once.
	const size = 1 << 17
	next, copied, sent := make(chan struct{}), make(chan error, 1), 0
	go func() {
		copied <- tr.Store.Backend.Insert(t.Context(), conn, "scratch", []string{"v"}, 8, func(values []any, _ int) []any {
			select {
			case <-next:
			case <-t.Context().Done():
			}
			return append(values, strings.Repeat("x", size))
		})
	}()
	return holder{
		move: func() { next <- struct{}{}; sent += size; await("bytes_processed >= $2", sent) },
		commit: func() error {
			close(next)
			if err := <-copied; err != nil {
				return err
			}
			return commit()
		},
	}
}

func connection(t *testing.T, db *sql.DB) *sql.Conn {
	conn, err := db.Conn(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

var holders = map[string]bool{"idle": false, "inside COPY": true}

func TestWaiterEndsAStalledHolder(t *testing.T) {
	for name, inCopy := range holders {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTrail(t)
			h := hold(t, tr, inCopy)
			h.move()
			tr.Send(trailtest.Element("h", "1"))
			if h.commit() == nil {
				t.Error("the stalled holder committed too")
			}
			tr.MustVerify()
		})
	}
}

func TestWaiterSparesAHolderThatMoves(t *testing.T) {
	for name, inCopy := range holders {
		t.Run(name, func(t *testing.T) {
			tr := newTrail(t)
			h, waiter := hold(t, tr, inCopy), connection(t, tr.Store.DB)
			var seen postgres.Holder
			for range 4 {
				h.move()
				var err error
				if seen, err = postgres.EndIfStalled(t.Context(), waiter, seen); err != nil || seen == (postgres.Holder{}) {
					t.Fatalf("the holder was ended or not seen: %v", err)
				}
			}
			must(t, h.commit())
		})
	}
}
