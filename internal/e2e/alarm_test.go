package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"cairn/internal/testkit/pgtest"
)

// This waits out the real half minute, idle. Package sink tests the rest at a quick pace.
func TestAChatHearsThatTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	heard := &syncBuffer{}
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(heard, r.Body) }))
	defer chat.Close()
	cluster := pgtest.Start(t)
	s := NewServer(t, cluster.URL(t))
	s.Write("cairn.toml", fmt.Sprintf("[[sink]]\nname = 'chat'\nkind = 'slack'\nsummary = 'off'\nurl = %q", chat.URL))
	s.Start("--config", "cairn.toml")
	cluster.Stop(t)
	Await(t, "the alarm", func() bool { return strings.Contains(heard.String(), "Events cannot be stored") })
	Contains(t, heard.String(), s.URL, "Check that PostgreSQL is running")
}
