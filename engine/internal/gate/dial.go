package gate

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const connectTimeout = 15 * time.Second

// NotAllowed starts the reason given for an address that the rules refuse.
const NotAllowed = "address not allowed"

// Dialer connects to sites. It checks the address that it dials, not the name
// that led there, so a name that changes its address gains nothing.
type Dialer struct {
	// Origins are the flow's. Only they may be at a private address.
	Origins []string
	// Forbidden, if set, marks addresses that no flow may reach.
	Forbidden func(netip.AddrPort) bool
	// Lookup and Dial default to the system's.
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, addr netip.AddrPort) (net.Conn, error)
}

// DialContext connects to the first of the host's addresses that is allowed and answers.
func (d Dialer) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, err
	}
	ips, err := d.lookup(ctx, host)
	if err != nil {
		return nil, err
	}
	err = fmt.Errorf("%s has no address", host)
	for i, ip := range ips {
		addr := netip.AddrPortFrom(ip.Unmap(), uint16(port))
		if err = d.check(address, addr); err != nil {
			continue
		}
		// An address that does not answer must leave time for the others.
		attempt, cancel := context.WithTimeout(ctx, connectTimeout/time.Duration(min(len(ips)-i, 4)))
		var conn net.Conn
		conn, err = d.dial(attempt, addr)
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

func (d Dialer) check(address string, addr netip.AddrPort) error {
	ip := addr.Addr()
	named := slices.ContainsFunc(d.Origins, func(origin string) bool {
		u, err := url.Parse(origin)
		return err == nil && strings.EqualFold(hostPort(u), address)
	})
	switch {
	case d.Forbidden != nil && d.Forbidden(addr):
		return fmt.Errorf("%s: %s is Rote itself", NotAllowed, address)
	case ip.IsLinkLocalUnicast() && address != addr.String():
		return fmt.Errorf("%s: %s leads to a link-local address", NotAllowed, address)
	case !named && (!ip.IsGlobalUnicast() || ip.IsPrivate() || carrierNAT.Contains(ip)):
		return fmt.Errorf("%s: %s is private, and not one of the flow's origins", NotAllowed, address)
	}
	return nil
}

func (d Dialer) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip}, nil
	}
	switch {
	case d.Lookup != nil:
		return d.Lookup(ctx, host)
	case strings.HasSuffix(host, ".localhost"): // as browsers have it
		host = "localhost"
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func (d Dialer) dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	if d.Dial != nil {
		return d.Dial(ctx, addr)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", addr.String())
}

func hostPort(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
}
