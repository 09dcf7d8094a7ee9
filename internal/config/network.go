package config

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/rote/rote/internal/flowfile"
)

// certificates returns the system's roots with those of a file, which Windows may have saved as DER.
func certificates(path string) (*x509.CertPool, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if cert, err := x509.ParseCertificate(data); err == nil {
		pool.AddCert(cert)
	} else if !pool.AppendCertsFromPEM([]byte(flowfile.Decode(data))) {
		return nil, fmt.Errorf("%s holds no certificate; one starts with -----BEGIN CERTIFICATE-----", path)
	}
	return pool, nil
}

// proxy never quotes its input, which may hold a password.
func proxy(s string) (*url.URL, error) {
	if !strings.Contains(s, "://") {
		s = "http://" + s
	}
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, errors.New("write it as http://USER:PASSWORD@proxy.example.com:3128, with special characters percent-encoded")
	}
	return u, nil
}

// ProxyFor returns the function that gives the upstream proxy for a host and port, or nil if none is set.
func (c *Config) ProxyFor() func(address string) *url.URL {
	if c.Proxy == nil {
		return nil
	}
	choose := (&httpproxy.Config{HTTPSProxy: c.Proxy.String(), NoProxy: c.NoProxy}).ProxyFunc()
	return func(address string) *url.URL {
		u, _ := choose(&url.URL{Scheme: "https", Host: address}) // it fails only under CGI
		return u
	}
}
