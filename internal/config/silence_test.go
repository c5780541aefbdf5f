package config

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestSilentAfter(t *testing.T) {
	for written, want := range map[string]time.Duration{
		"3s": 3 * time.Second, "90m": 90 * time.Minute, "72h": 3 * Day, "7d": 7 * Day, " 7 D ": 7 * Day, "2w": 14 * Day,
		"1.5d": 36 * time.Hour, "1d 12h": 36 * time.Hour, "1h30m": 90 * time.Minute, "off": Off, "OFF": Off,
	} {
		line := "silent_after = '" + written + "'\r\n"
		c := load(t, write(t, t.TempDir(), "c", "[[source]]\nname = 'agents'\n"+line+
			"[[source.sender]]\nname = 'a'\n[[source.sender]]\nname = 'b'\n"+line))
		if s := c.Sources[0]; s.SilentAfter != want || !s.Listed || !slices.Equal(s.Senders, []Sender{{"a", 0}, {"b", want}}) {
			t.Errorf("%q: got %+v", written, s)
		}
	}
}

func TestSilenceErrors(t *testing.T) {
	const sender = "[[source.sender]]\nname = 'h'\n"
	cases := map[string]string{
		"silent_after = '1M'":         "months or minutes",
		sender + "silent_after = 'x'": `source "a": sender "h": silent_after is "x"`,
		sender + sender:               "listed twice",
		sender + "[[source.sender]]":  "sender number 2 has no name",
		sender + "silent_afer = '1d'": `unknown key "source.sender.silent_afer"`,
		"senders = ['h']":             `unknown key "source.senders"`,
	}
	for _, bad := range []string{"72", "'72'", "''", "'0s'", "'-1h'", "'500ms'", "'1 month'", "'3651d'", "false", "'" + strings.Repeat("9", 400) + "d'"} {
		cases["silent_after = "+bad] = `such as "90m", "12h" or "7d", or "off"`
	}
	for text, want := range cases {
		if _, err := Load(write(t, t.TempDir(), "c", source("a", "json", text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
