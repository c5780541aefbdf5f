package syslog

import (
	"net/netip"
	"regexp"
	"strings"
)

var (
	hostPattern = regexp.MustCompile(`^\w(?:[\w.-]*\w)?$`)

	// levelPattern matches the severity that BusyBox, OpenWrt, AIX, ChromeOS and many logging
	// libraries write where the host or the tag would be.
	levelPattern = regexp.MustCompile(`^(?:` +
		`(?:kern|user|mail|daemon|auth|authpriv|auth\|security|syslog|lpr|news|uucp|cron|ftp|local[0-7])[.:]` +
		`(?:emerg|panic|alert|crit|err|error|warn|warning|notice|info|debug)(?:\|\w+)?` +
		`|EMERG|ALERT|CRIT|CRITICAL|FATAL|ERR|ERROR|WARN|WARNING|NOTICE|INFO|DEBUG|TRACE)$`)

	// payloadPattern matches the start of a format that has a host before it and no tag:
	// CEF, LEEF, Palo Alto's, Huawei's and Fortinet's.
	payloadPattern = regexp.MustCompile(`^(?:CEF:\d|LEEF:\d|\d*,\d{4}/\d\d/\d\d |%%\d\d[A-Z]|date=\d{4}-|logver=\d)`)

	// partPattern matches words with a digit that devices start their sentences with.
	partPattern = regexp.MustCompile(`^(?i:(?:eth|en[ops]|wlan|wlp|br|bond|vlan|tun|tap|ppp|ethernet|port|fan|psu|cpu|sd[a-z])\d[\w.]*` +
		`|ipv[46]|ikev[12]|sshv?2|snmpv[123]c?|tlsv[\d.]+|l2tp|wpa[23]|x509)$`)
)

// parse3164 reads a time, a host and a tag, of which real senders leave out any.
func parse3164(s string, hasPriority bool) (m message, ok bool) {
	if hasPriority {
		s = strings.TrimLeft(s, " ")
	}
	var rest string
	m.stamp, rest, ok = cutStamp(s)
	if !hasPriority && m.rare {
		// The second line of a message may well start with a date.
		return message{}, false
	}
	if ok {
		m.readHost(strings.TrimLeft(strings.TrimPrefix(rest, ":"), " "))
		return m, true
	}
	if !hasPriority {
		return message{}, false
	}
	return parseUndated(s)
}

// parseUndated reads a header with no time, as older forwarders send. Since it is so like a
// sentence, a tag must have a process id or start in lower case, and after a host it must have the id.
func parseUndated(s string) (m message, ok bool) {
	if tag := findTag(s); tag.hasProcess || tag.app != "" && 'a' <= s[0] && s[0] <= 'z' {
		m.readTag(s)
		return m, true
	}
	word, rest := cutWord(s)
	if canBeHost(word) && looksLikeHost(word) && findTag(rest).hasProcess {
		m.host = word
		m.readTag(rest)
		return m, true
	}
	return message{}, false
}

// readHost reads all that follows the time. A sender on the same machine, like many
// devices, leaves the host out.
func (m *message) readHost(s string) {
	if host, rest, ok := cutForwarded(s); ok {
		m.host = host
		m.readTag(rest)
		return
	}
	word, rest := cutWord(s)
	switch {
	case rest == "" || !canBeHost(word) || skipLevel(s) != s:
		m.readTag(s)
	case followsHost(rest) || looksLikeHost(word):
		m.host = word
		m.readTag(rest)
	default:
		m.maybeHost, m.text = word, s
	}
}

// cutForwarded reads what the syslogd of AIX or FreeBSD writes in place of the host.
func cutForwarded(s string) (host, rest string, ok bool) {
	for _, prefix := range []string{"Message forwarded from ", "Forwarded from "} {
		if after, found := strings.CutPrefix(s, prefix); found {
			host, rest, ok = strings.Cut(after, ": ")
			return host, rest, ok && canBeHost(host)
		}
	}
	return "", s, false
}

// readTag reads all that follows the host.
func (m *message) readTag(s string) {
	m.text = s
	if tag := findTag(skipLevel(s)); tag.app != "" {
		m.app, m.text = tag.app, tag.rest
	}
}

type tag struct {
	app, rest  string
	hasProcess bool
}

// findTag returns the APP: or APP[PROCESS] that starts s, or a tag with no app.
func findTag(s string) tag {
	word, rest, _ := strings.Cut(s, " ")
	end := strings.IndexAny(word, "[:\t\r\n")
	if end <= 0 {
		return tag{}
	}
	if word[end:] == ":" {
		return tag{app: word[:end], rest: rest}
	}
	_, after, closed := strings.Cut(word[end:], "]")
	if word[end] != '[' || !closed || after != "" && after[0] != ':' {
		return tag{}
	}
	if len(after) > len(":") {
		// The text follows the colon with no space.
		rest = s[len(word)-len(after)+len(":"):]
	}
	return tag{app: word[:end], rest: rest, hasProcess: true}
}

func skipLevel(s string) string {
	word, rest := cutWord(s)
	if strings.HasSuffix(word, ":") || !levelPattern.MatchString(head(word, maxHeader)) {
		return s
	}
	return rest
}

// followsHost reports whether s starts as what follows a host does. The likes of
// "Port 3: down" and "Interface eth0: down" have no tag.
func followsHost(s string) bool {
	tag := findTag(skipLevel(s))
	if tag.app == "" {
		return payloadPattern.MatchString(head(s, maxHeader))
	}
	return tag.hasProcess || !isDigit(tag.app[0]) && !partPattern.MatchString(tag.app)
}

// canBeHost reports whether word is spelt as a host may be.
func canBeHost(word string) bool {
	if len(word) > maxHost {
		return false
	}
	if address, err := netip.ParseAddr(word); err == nil {
		return !address.IsUnspecified()
	}
	return hostPattern.MatchString(word) && strings.Trim(word, "0123456789.") != ""
}

// looksLikeHost reports whether a word that can be a host is unlikely to start a sentence.
func looksLikeHost(word string) bool {
	if _, err := netip.ParseAddr(word); err == nil {
		return true
	}
	if isDigit(word[0]) || partPattern.MatchString(word) {
		return false
	}
	if strings.ContainsAny(word, "0123456789.") {
		return true
	}
	// This takes db-main and DB-MAIN, but not Auto-negotiation.
	oneCase := word == strings.ToLower(word) || word == strings.ToUpper(word)
	return oneCase && strings.Contains(word, "-")
}
