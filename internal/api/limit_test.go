package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"cairn/internal/testkit/trailtest"
)

// A stalledClient takes no answer until its test ends.
type stalledClient struct {
	*httptest.ResponseRecorder
	began func()
	leave <-chan struct{}
}

func (c stalledClient) Write([]byte) (int, error) {
	c.began()
	<-c.leave
	return 0, http.ErrHandlerTimeout
}

func TestTailsAndExportsAreLimited(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		r.Send(trailtest.Jobs("a", 1, 3)...)
		for route, limit := range streaming {
			leave := make(chan struct{})
			var begun, ended sync.WaitGroup
			for range limit.most {
				begun.Add(1)
				ended.Go(func() {
					defer func() { _ = recover() }() // An export that is broken off aborts its connection so.
					request := httptest.NewRequest(http.MethodGet, strings.TrimPrefix(route, "GET "), nil)
					request.Header.Set("Authorization", "Bearer read")
					r.mux.ServeHTTP(stalledClient{httptest.NewRecorder(), sync.OnceFunc(begun.Done), leave}, request)
				})
			}
			begun.Wait()
			if said := r.call(429, "read", route, ""); !strings.Contains(said, fmt.Sprint(limit.most, " ", limit.name)) {
				t.Errorf("got %s", said)
			}
			r.call(401, "wrong", route, "")
			r.text("/api/count")
			close(leave)
			ended.Wait()
			r.call(200, "read", route, "")
		}
	})
}

func TestListsCutALongText(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		fits, long := strings.Repeat("x", maxListedText), strings.Repeat("é", maxListedText)
		r.Send(trailtest.Element("a", "1", fits), trailtest.Element("a", "2", long))
		list := get[struct{ Events []listedEvent }](r, "/api/events?q=source:agents").Events
		if cut := list[0]; !cut.TextTruncated || cut.Text != strings.Repeat("é", maxListedText/2-2)+"…" {
			t.Errorf("the long text has %d bytes, and truncated is %v", len(cut.Text), cut.TextTruncated)
		}
		if list[1].TextTruncated || list[1].Text != fits {
			t.Error("a text that fits was cut")
		}
		if one := get[listedEvent](r, fmt.Sprint("/api/events/", list[0].Position)); one.TextTruncated || one.Text != long {
			t.Error("the event's own route cut its text")
		}
		if !strings.Contains(r.text("/api/export?format=csv"), long) {
			t.Error("an export cut the text")
		}
	})
}

func TestSendersComeInPages(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		for _, host := range []string{"web-1", "web-2", "db-1", "DB-2", "web-3"} {
			r.Send(trailtest.Element(host, "1", "one"))
		}
		r.Send(trailtest.Element("web-2", "1", "a conflict"))
		walk := func(params string, between func()) (names []string) {
			for cursor := ""; ; between() {
				page := get[struct {
					Senders []struct{ Sender string }
					Next    *string
					Counts  map[string]int
				}](r, "/api/senders?"+params+"&cursor="+url.QueryEscape(cursor))
				for _, s := range page.Senders {
					names = append(names, s.Sender)
				}
				if page.Counts["active"] != 5 {
					t.Errorf("%s: the counts are %v", params, page.Counts)
				}
				if page.Next == nil {
					return names
				}
				cursor = *page.Next
			}
		}
		for params, want := range map[string][]string{
			"":                    {"web-2", "DB-2", "db-1", "web-1", "web-3"},
			"limit=2&order=worst": {"web-2", "DB-2", "db-1", "web-1", "web-3"},
			"limit=5":             {"DB-2", "db-1", "web-1", "web-2", "web-3"},
			"limit=1&name=Db-":    {"DB-2", "db-1"},
			"status=silent":       nil,
		} {
			if got := walk(params, func() {}); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", params, got, want)
			}
		}
		worsen := func() { r.Send(trailtest.Element("web-3", "1", "a conflict")) }
		if got := walk("limit=2", worsen); len(got) != 5 {
			t.Errorf("a sender that got worse between two pages was lost: %q", got)
		}
		for _, bad := range []string{"limit=0", "cursor=!", "status=loud", "order=best"} {
			r.call(400, "read", "GET /api/senders?"+bad, "")
		}
	})
}
