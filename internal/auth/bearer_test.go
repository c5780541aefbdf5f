package auth

import (
	"net/http"
	"testing"
)

func TestBearer(t *testing.T) {
	for header, want := range map[string]string{
		"Bearer aB": "aB", "bEARER aB": "aB", " Bearer   aB ": "aB",
		"": "", "Bearer": "", "Bearer  ": "", "BeareraB": "", "Basic aB": "", "aB": "",
	} {
		if got, ok := Bearer(http.Header{"Authorization": {header}}); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v", header, got, ok)
		}
	}
}
