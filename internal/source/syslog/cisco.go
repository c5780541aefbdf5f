package syslog

import (
	"regexp"
	"strings"
)

var (
	// mnemonicPattern matches %FACILITY-SEVERITY-MNEMONIC, where a facility may have parts.
	mnemonicPattern = regexp.MustCompile(`^%([A-Z][A-Z0-9_]*(?:-\w+)*-[0-7]-\w+) ?:`)
	// firewallPattern matches the mnemonics of devices that write their host after the time.
	firewallPattern = regexp.MustCompile(`^%(?:ASA|FTD|PIX|FWSM)-`)

	// ciscoFieldPattern matches the fields that only Cisco's headers have: a counter, an
	// uptime, a card of IOS XR such as RP/0/RSP0/CPU0, and a task of a wireless controller.
	ciscoFieldPattern = regexp.MustCompile(`^(?:(?:\d+|\d\d:\d\d:\d\d(?:\.\d+)?|\d+[ywd]\d+[wdh]|\*[A-Za-z][\w-]*): |\w+(?:/\w+){2,3}:)`)
	// nexusPattern matches the time of NX-OS, which has no counter but writes the year first.
	nexusPattern = regexp.MustCompile(`^\d{4} [A-Z][a-z]{2} +\d+ [\d:.]+ \w+: `)
	// ciscoZonePattern matches whatever name a zone was given, which is the operator's choice.
	ciscoZonePattern = regexp.MustCompile(`^ ([A-Za-z][\w+-]{0,7}) ?: `)
)

// maxCiscoFields is more than any header has, even behind a relay's.
const maxCiscoFields = 12

// A ciscoHeader is what has been read of the fields before a mnemonic. Each can be turned
// off, and their order differs between systems:
//
//	IOS, IOS XE  12: sw1: 000034: *Jan  5 10:00:00.123 UTC: %SYS-5-CONFIG_I: text
//	IOS XR       12: xr1 RP/0/RP0/CPU0:Jan  5 10:00:00.123 UTC: config[7]: %MGBL-CONFIG-6-DB_COMMIT : text
//	NX-OS        nx1: 2026 Jan  5 10:00:00 UTC: %VSHD-5-VSHD_SYSLOG_CONFIG_I: text
//	ASA, FTD     Jan 05 2026 10:00:00 fw1 : %ASA-6-605005: text
//
// A relay puts its own time and host in front. Those are kept, as in any other message.
type ciscoHeader struct {
	message
	dated bool
	// certain says that there was a field which no other sender writes.
	certain bool
}

// parseCisco reads a header only if it can account for every field.
func parseCisco(s string, hasPriority bool) (message, bool) {
	if startsWithTime(s) && !strings.Contains(head(s, maxHeader), "%") {
		return message{}, false
	}
	var h ciscoHeader
	// withoutMnemonic is for debug output, which follows the same header.
	var withoutMnemonic message
	for range maxCiscoFields {
		s = strings.TrimLeft(s, ": ")
		if match := mnemonicPattern.FindStringSubmatch(head(s, maxHeader)); match != nil {
			h.app, h.text = match[1], s
			return h.message, hasPriority || h.dated
		}
		wasDated := h.dated
		rest, ok := h.cutField(s)
		if !ok {
			break
		}
		s = rest
		if h.dated && !wasDated && h.certain && strings.HasPrefix(s, ":") {
			withoutMnemonic = h.message
			withoutMnemonic.text = strings.TrimLeft(s, ": ")
		}
	}
	return withoutMnemonic, hasPriority && withoutMnemonic.text != ""
}

// startsWithTime is a quick test for the ordinary header of RFC 3164.
func startsWithTime(s string) bool {
	return len(s) > len("Jan  5 10:") && s[3] == ' ' && isDigit(s[5]) && s[9] == ':'
}

func (h *ciscoHeader) cutField(s string) (rest string, ok bool) {
	if t, rest, ok := cutStamp(s); ok {
		rest = h.takeStamp(t, rest)
		h.certain = h.certain || nexusPattern.MatchString(head(s, maxStamp))
		return rest, true
	}
	if field := ciscoFieldPattern.FindString(head(s, maxHeader)); field != "" {
		h.certain = true
		return s[len(field):], true
	}
	word, rest := cutWord(s)
	name, hasColon := strings.CutSuffix(word, ":")
	if h.dated && hasColon && !firewallPattern.MatchString(head(rest, maxHeader)) {
		// After the time, this is a process. Arista and Juniper put a mnemonic after an
		// ordinary tag, and parse3164 reads those.
		return rest, h.certain
	}
	if name == "0.0.0.0" {
		return rest, true // IOS writes this while it has no address.
	}
	if !canBeHost(name) {
		return s, false
	}
	if h.host != "" {
		// A device's own name may follow a relay's name for it, but a sentence may not.
		return rest, h.certain || hasColon || strings.HasPrefix(rest, ":")
	}
	if !h.dated && !h.certain && !hasColon && !strings.HasPrefix(rest, ":") && !looksLikeHost(name) {
		return s, false
	}
	h.host = name
	return rest, true
}

func (h *ciscoHeader) takeStamp(t stamp, rest string) string {
	// Where a counter or a host came first, a word after the time can only be the zone.
	if zone := ciscoZonePattern.FindStringSubmatch(head(rest, maxHeader)); zone != nil && t.zone == "" && (h.certain || h.host != "") {
		t.zone = zone[1]
		rest = rest[len(zone[0])-len(": "):]
	}
	if !h.dated {
		h.stamp, h.dated = t, true
	}
	return rest
}
