package event_test

import (
	"testing"

	"cairn/internal/event"
)

func TestAnAddressHasOneSpelling(t *testing.T) {
	for written, want := range map[string]string{
		"192.0.2.7":              "192.0.2.7",
		"192.0.2.7:51234":        "192.0.2.7",
		"::ffff:192.0.2.7":       "192.0.2.7",
		"::FFFF:c000:207":        "192.0.2.7",
		"::ffff:192.0.2.7:443":   "192.0.2.7",
		"[::ffff:192.0.2.7]:443": "192.0.2.7",
		"[2001:DB8:0:0::1]:443":  "2001:db8::1",
		"[2001:db8::1]":          "2001:db8::1",
		"2001:db8::1:443":        "2001:db8::1:443",
		"fe80::1%eth0":           "fe80::1",
		"":                       "",
		"?":                      "",
		"example.com:443":        "",
		"192.0.2.0/24":           "",
		"192.0.2.7:http":         "",
	} {
		got, ok := event.Address(written)
		if got != want || ok != (want != "") {
			t.Errorf("Address(%q) = %q, %v; want %q", written, got, ok, want)
		}
	}
}
