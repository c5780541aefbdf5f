package auth

import (
	"net/http"
	"strings"
)

// Bearer returns the secret in an "Authorization: Bearer" header. The scheme's
// case is ignored, as RFC 9110 requires.
func Bearer(h http.Header) (secret string, ok bool) {
	scheme, secret, _ := strings.Cut(strings.TrimSpace(h.Get("Authorization")), " ")
	if secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return "", false
	}
	return strings.TrimSpace(secret), true
}
