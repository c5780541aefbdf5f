package event

import (
	"net/netip"
	"strings"
)

// Address returns an IP address in the one spelling that the column ip holds, so that a
// search finds it however the sender wrote it. The port, the brackets, an interface's name
// and the ::ffff: before an IPv4 address are left out. ok is false if text is no address.
func Address(text string) (address string, ok bool) {
	text = strings.TrimSpace(text)
	withPort, err := netip.ParseAddrPort(text)
	parsed := withPort.Addr()
	if err != nil {
		parsed, err = netip.ParseAddr(withoutBrackets(text))
	}
	if err != nil {
		parsed, err = parseMappedWithPort(text)
	}
	if err != nil {
		return "", false
	}
	return parsed.Unmap().WithZone("").String(), true
}

func withoutBrackets(text string) string {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return text[1 : len(text)-1]
	}
	return text
}

// parseMappedWithPort reads ::ffff:192.0.2.7:443, which programs write when they join an
// address and a port with a colon. Only the dots make it plain where that address ends.
func parseMappedWithPort(text string) (netip.Addr, error) {
	withPort, err := netip.ParseAddrPort(strings.TrimPrefix(strings.ToLower(text), "::ffff:"))
	return withPort.Addr(), err
}
