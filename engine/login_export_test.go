package engine

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"
)

// WithHosts returns an engine whose resolver and dialer are fakes. Each name
// gets an address that looks public, and that leads to the test's server for it.
func (e *Engine) WithHosts(servers map[string]net.Addr) *Engine {
	other, addrs, targets := *e, map[string][]netip.Addr{}, map[netip.Addr]string{}
	for name, server := range servers {
		ip := netip.AddrFrom4([4]byte{203, 0, 113, byte(len(addrs) + 1)})
		addrs[name], targets[ip] = []netip.Addr{ip}, server.String()
	}
	other.dialer.Lookup = func(_ context.Context, host string) ([]netip.Addr, error) { return addrs[host], nil }
	other.dialer.Dial = func(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
		if target := targets[addr.Addr()]; target != "" {
			return new(net.Dialer).DialContext(ctx, "tcp", target)
		}
		return nil, fmt.Errorf("the test has no server at %s", addr)
	}
	return &other
}

// WithTOTPClock returns an engine that has used no code yet, and that calls advance in place of waiting for one.
func (e *Engine) WithTOTPClock(now func() time.Time, advance func(time.Duration)) *Engine {
	other := *e
	other.totp = &totpClock{now: now, spent: map[string]time.Time{}, pause: func(_ context.Context, d time.Duration) error {
		advance(d)
		return nil
	}}
	return &other
}
