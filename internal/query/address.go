package query

import (
	"net/netip"
	"strings"

	"cairn/internal/event"
)

// A Range passes the addresses in a network, and a value that is its own text.
type Range struct {
	Text    string
	Network netip.Prefix
}

// mappedBits is the length of the prefix that holds IPv4 addresses within IPv6.
const mappedBits = 96

// parseRange reads CIDR notation. Bits past the prefix are ignored, so 10.0.0.1/8 is 10.0.0.0/8.
func parseRange(text string) (Range, bool) {
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return Range{}, false
	}
	if network.Addr().Is4In6() && network.Bits() >= mappedBits {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mappedBits)
	}
	return Range{Text: text, Network: network.Masked()}, true
}

// Match implements Test.
func (r Range) Match(value string) bool {
	return value == r.Text || r.Network.Contains(addressIn(value))
}

// outline relies on an IPv4 address having one dotted spelling. Every other spelling has a colon.
func (r Range) outline() []Pattern {
	hasColon := containing(":")
	if !r.Network.Addr().Is4() {
		return []Pattern{hasColon}
	}
	octets := strings.SplitAfter(r.Network.Addr().String(), ".")
	fixed := strings.Join(octets[:r.Network.Bits()/8], "")
	if fixed == "" {
		return nil
	}
	return []Pattern{containing(fixed), hasColon}
}

// An Address passes the spellings of one address. An IPv4 address must be written with
// dots, as in ::ffff:10.1.2.3, so that a search for it can pass over blocks that lack that text.
type Address struct {
	Text string
	Addr netip.Addr
}

func parseAddress(text string) (Address, bool) {
	addr := addressIn(text)
	return Address{Text: text, Addr: addr}, addr.IsValid()
}

// Match implements Test.
func (a Address) Match(value string) bool {
	if value == a.Text {
		return true
	}
	if addressIn(value) != a.Addr {
		return false
	}
	return a.Addr.Is6() || strings.Contains(value, a.Addr.String())
}

func (a Address) outline() []Pattern {
	if a.Addr.Is6() {
		return []Pattern{containing(":")}
	}
	return []Pattern{{a.Text}, containing(a.Addr.String())}
}

// addressIn reads an address in any spelling that a sender's would be read in. For any other
// value it returns the zero Addr, which is in no network.
func addressIn(value string) netip.Addr {
	plain, ok := event.Address(value)
	if !ok {
		return netip.Addr{}
	}
	return netip.MustParseAddr(plain)
}
