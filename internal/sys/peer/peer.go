// Package peer says who is at the other end of a request, believing forwarding
// headers only from the proxies that the operator named.
package peer

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the networks of trusted reverse proxies.
type Proxies []netip.Prefix

// Parse reads addresses and CIDR ranges.
func Parse(texts []string) (proxies Proxies, err error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
			prefix = netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())
		} else if err != nil {
			return nil, fmt.Errorf("trusted proxy %q is neither an address nor a range such as 10.0.0.0/8", text)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}

func (p Proxies) trust(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// parseHop reads an address, to which some proxies add the port.
func parseHop(text string) (netip.Addr, error) {
	text = strings.TrimSpace(text)
	addr, err := netip.ParseAddr(text)
	if withPort, portErr := netip.ParseAddrPort(text); portErr == nil {
		addr, err = withPort.Addr(), nil
	}
	return addr.Unmap().WithZone(""), err
}

// Address returns the client's address: the nearest hop that is no trusted proxy.
// Hops before it are the client's own claim.
func (p Proxies) Address(r *http.Request) string {
	addr, _ := parseHop(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next, err := parseHop(hop)
		if err != nil || !p.trust(addr) {
			break
		}
		addr = next
	}
	return addr.String()
}
