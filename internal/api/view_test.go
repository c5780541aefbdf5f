package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"cairn/internal/retention"
	"cairn/internal/segment/archive"
	"cairn/internal/testkit/trailtest"
)

func TestAStoryAndATailSayWhatTheyLeaveOut(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		send := func(id, session int, kind string) int64 {
			r.Send(fmt.Sprintf(`{"id":"%d","host":"a","event":{"@timestamp":%q,"session":"%d","record_type":%q}}`, id, r.Now(), session, kind))
			return r.Events(fmt.Sprint("sender:a id:", id))[0].Position
		}
		send(1, 1, "login")
		month := r.NextMonth().String()
		r.NextMonth()
		headless, whole := send(2, 1, "syscall"), send(3, 2, "login")
		policy := retention.Policy{Archive: &archive.Archive{Place: archive.Folder(t.TempDir()), FileEvents: 1 << 20, FileBytes: 1 << 20}, ArchiveAfter: 1}
		_, err := retention.Keeper{Policy: policy, Writer: r.Owner(), Trail: r.Reader}.Apply(t.Context())
		must(t, err)
		for path, want := range map[string]bool{
			fmt.Sprintf("events/%d/session", headless): true, fmt.Sprintf("events/%d/session", whole): false,
			"stream?after=-1": true, fmt.Sprint("stream?after=", headless): false, "stream": false,
		} {
			if text := r.text("/api/" + path); strings.Contains(text, "leaves out events that arrived in "+month) != want {
				t.Errorf("%s: got %s", path, text)
			}
		}
	})
}

func TestAnExportWarnsOfMissingEvents(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		r.Send(trailtest.Jobs("a", 1, 3)...)
		missing := r.Events("sender:a id:2")[0].Position
		r.Tamper("delete from audit_event where position = $1", missing)
		request, reply := httptest.NewRequest(http.MethodGet, "/api/export?q=sender:a", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer read")
		r.mux.ServeHTTP(reply, request)
		warning := reply.Header().Get("Cairn-Warning")
		if strings.Count(reply.Body.String(), "\n") != 2 || !strings.Contains(warning, fmt.Sprintf("the event at position %d,", missing)) {
			t.Errorf("got %s with the warning %s", reply.Body, warning)
		}
	})
}
