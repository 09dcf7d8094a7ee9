// Package netrule tells which addresses are public, for everything in Rote that dials out.
package netrule

import "net/netip"

var (
	carrierNAT = netip.MustParsePrefix("100.64.0.0/10")
	thisNet    = netip.MustParsePrefix("0.0.0.0/8")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// Target returns where ip leads: a NAT64 address to the IPv4 address in its last four bytes, any other to itself.
func Target(ip netip.Addr) netip.Addr {
	if nat64.Contains(ip) {
		return netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip
}

// Public reports whether ip is on the open internet. Pass it the Target of an unmapped address.
func Public(ip netip.Addr) bool {
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !carrierNAT.Contains(ip) && !thisNet.Contains(ip)
}
