package intake

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"cairn/internal/config"
)

func TestTheCollectorSaysWhenItCannotStore(t *testing.T) {
	c, err := config.Load("")
	must(t, err)
	c.Sources = append(c.Sources, config.Source{Name: "splunk", Kind: "hec", Secrets: []config.Secret{{Value: labToken}}})
	setup, err := NewSetup(c, nil)
	must(t, err)
	tr, mux := sqlite(t), http.NewServeMux()
	New(Options{Writer: tr.Writer, Ready: tr.Writer.Ping}, setup).Routes(mux)
	tr.Stop()
	for code, request := range map[string]*http.Request{
		`"code":9`:  httptest.NewRequest(http.MethodPost, collector, strings.NewReader(`{"event":"a"}`)),
		`"code":18`: httptest.NewRequest(http.MethodGet, collector+"/health", nil),
	} {
		request.Header.Set("Authorization", "Splunk "+labToken)
		reply := httptest.NewRecorder()
		mux.ServeHTTP(reply, request)
		if reply.Code != 503 || !strings.Contains(reply.Body.String(), code) || reply.Header().Get("Retry-After") == "" {
			t.Errorf("%s: got %d %s", request.URL, reply.Code, reply.Body)
		}
	}
}
