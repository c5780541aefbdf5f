package peer

import (
	"net/http"
	"strings"
	"testing"
)

func TestAddress(t *testing.T) {
	proxies, err := Parse([]string{"10.0.0.0/8", " ::ffff:192.0.2.1", "fe80::/10"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, remote, forwarded, want string }{
		{"a stranger's claim", "198.51.100.1:1", "203.0.113.9", "198.51.100.1"},
		{"no header", "10.0.0.1:1", "", "10.0.0.1"},
		{"two proxies", "10.0.0.1:1", "203.0.113.9, 10.0.0.2", "203.0.113.9"},
		{"a claim behind a proxy", "10.0.0.1:1", "10.9.9.9, 203.0.113.9", "203.0.113.9"},
		{"two header lines", "10.0.0.1:1", "198.51.100.1\n203.0.113.9", "203.0.113.9"},
		{"a port", "10.0.0.1:1", "203.0.113.9:4711", "203.0.113.9"},
		{"IPv6 with a port", "10.0.0.1:1", "[2001:db8::1]:4711", "2001:db8::1"},
		{"a proxy written as IPv6", "192.0.2.1:1", "203.0.113.9", "203.0.113.9"},
		{"a proxy with a zone", "[fe80::1%eth0]:1", "203.0.113.9", "203.0.113.9"},
		{"nonsense", "10.0.0.1:1", "203.0.113.9, unknown", "10.0.0.1"},
	} {
		r := &http.Request{RemoteAddr: c.remote, Header: http.Header{"X-Forwarded-For": strings.Split(c.forwarded, "\n")}}
		if got := proxies.Address(r); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestParseNamesABadProxy(t *testing.T) {
	if _, err := Parse([]string{"proxy.example"}); err == nil || !strings.Contains(err.Error(), `"proxy.example"`) {
		t.Errorf("got %v", err)
	}
}
