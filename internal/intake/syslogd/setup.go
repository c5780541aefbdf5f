package syslogd

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"cairn/internal/config"
	"cairn/internal/source/syslog"
	"cairn/internal/sys/peer"
)

const (
	defaultSpoolSize      = 1 << 30
	defaultMaxSenders     = 1000
	defaultMaxConnections = 1000
)

// A Setup is a checked configuration, with its files read and no port taken.
type Setup struct {
	ways []*way
}

// A way is a syslog source, ready for use. It never changes.
type way struct {
	config.Source
	port  port
	tls   *tls.Config
	allow []netip.Prefix
	// headers are those of its deliveries, encoded.
	headers                    string
	spoolSize                  int64
	maxSenders, maxConnections int
}

// A port is what a socket is bound to.
type port struct {
	network, host string
	number        uint64
}

func (p port) address() string { return net.JoinHostPort(p.host, strconv.FormatUint(p.number, 10)) }

// NewSetup checks the syslog sources, and that no other has their keys.
func NewSetup(c *config.Config) (*Setup, error) {
	s := &Setup{}
	var faults []error
	for _, configured := range c.Sources {
		if configured.Kind != syslog.Name {
			faults = append(faults, noListener(configured))
			continue
		}
		w := &way{Source: configured}
		err := w.resolve()
		if i := slices.IndexFunc(s.ways, func(other *way) bool { return other.port == w.port }); i >= 0 && err == nil {
			err = w.At("listen").Errorf("source %q listens there too; give each its own port", s.ways[i].Name)
		}
		s.ways, faults = append(s.ways, w), append(faults, err)
	}
	return s, errors.Join(faults...)
}

func noListener(s config.Source) error {
	for field, value := range reflect.ValueOf(s.Listener).Fields() {
		// Other kinds have a time_zone too, and package kinds knows which.
		if key := field.Tag.Get("toml"); !value.IsZero() && key != "time_zone" {
			return s.At(key).Errorf("%s is only for kind syslog; remove it", key)
		}
	}
	return nil
}

func (w *way) resolve() (err error) {
	if w.SecretEnv != "" || w.SecretFile != "" {
		return w.Errorf("syslog cannot carry a secret; remove it, and limit who may send with allow or tls_client_ca")
	}
	scheme, err := w.resolvePort()
	if err != nil {
		return err
	}
	for _, text := range w.Allow {
		ranges, err := peer.Parse([]string{text})
		if err != nil {
			return w.At("allow").Errorf(`allow has %q; write an address, or a range such as "10.0.0.0/8"`, text)
		}
		w.allow = append(w.allow, ranges...)
	}
	if w.Allow != nil && len(w.allow) == 0 {
		return w.At("allow").Errorf("allow is empty; list who may send, or remove it to let anyone")
	}
	headers := url.Values{syslog.HeaderListen: {scheme + "://" + w.port.address()}}
	if zone, err := w.Zone(); err != nil {
		return err
	} else if zone != nil {
		headers.Set(syslog.HeaderTimeZone, w.TimeZone)
	}
	w.headers = headers.Encode()
	return errors.Join(w.resolveTLS(scheme), w.resolveSpoolSize(),
		w.resolveCount("max_senders", w.MaxSenders, defaultMaxSenders, &w.maxSenders),
		w.resolveCount("max_connections", w.MaxConnections, defaultMaxConnections, &w.maxConnections))
}

func (w *way) resolvePort() (scheme string, _ error) {
	scheme, address, _ := strings.Cut(strings.ToLower(strings.TrimSpace(w.Listen)), "://")
	host, number, _ := net.SplitHostPort(strings.TrimSuffix(address, "/"))
	w.port = port{network: map[string]string{"udp": "udp", "tcp": "tcp", "tls": "tcp"}[scheme], host: host}
	var err error
	if w.port.number, err = strconv.ParseUint(number, 10, 16); err != nil || w.port.number == 0 || w.port.network == "" {
		return "", w.At("listen").Errorf(`listen is %q; write udp://, tcp:// or tls://, an address and a port, such as "tcp://127.0.0.1:5514"`, w.Listen)
	}
	return scheme, nil
}

func (w *way) resolveTLS(scheme string) error {
	switch {
	case scheme != "tls" && w.TLSCert+w.TLSKey+w.TLSClientCA == "":
		return nil
	case scheme != "tls":
		return w.At("listen").Errorf("%s:// is not encrypted; write tls://, or remove the tls_ keys", scheme)
	case w.TLSCert == "" || w.TLSKey == "":
		return w.At("listen").Errorf("tls:// needs a certificate; add tls_cert and tls_key")
	}
	certificate, err := tls.LoadX509KeyPair(w.Path(w.TLSCert), w.Path(w.TLSKey))
	if err != nil {
		return w.At("tls_cert").Errorf("%w; check tls_cert and tls_key", err)
	}
	// A sender never reads. If it closed with a session ticket unread, its kernel
	// would reset the connection and discard what it had yet to send.
	w.tls = &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{certificate}, SessionTicketsDisabled: true}
	if w.TLSClientCA == "" {
		return nil
	}
	w.tls.ClientAuth, w.tls.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	authorities, err := os.ReadFile(w.Path(w.TLSClientCA))
	if err == nil && !w.tls.ClientCAs.AppendCertsFromPEM(authorities) {
		err = fmt.Errorf("%s holds no PEM certificate", w.TLSClientCA)
	}
	if err != nil {
		return w.At("tls_client_ca").Errorf("%w; check tls_client_ca", err)
	}
	return nil
}

func (w *way) resolveSpoolSize() error {
	w.spoolSize = defaultSpoolSize
	if w.SpoolSize == nil {
		return nil
	}
	written := fmt.Sprint(w.SpoolSize)
	size, err := humanize.ParseBytes(written)
	w.spoolSize = int64(size)
	if err != nil || w.spoolSize < 64<<10 || size > 1<<40 {
		return w.At("spool_size").Errorf(`spool_size is %q; write a size from 64KiB to 1TiB, such as "1GiB"`, written)
	}
	return nil
}

func (w *way) resolveCount(key string, written *int, fallback int, into *int) error {
	*into = fallback
	if written != nil {
		*into = *written
	}
	if *into < 1 {
		return w.At(key).Errorf("%s is %d; write 1 or more", key, *into)
	}
	return nil
}

func (w *way) allows(addr netip.Addr) bool {
	return w.allow == nil || slices.ContainsFunc(w.allow, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// admitsAlike reports whether a connection that before let in is as good under w.
func (w *way) admitsAlike(before *way) bool {
	if w.tls == nil || before.tls == nil {
		return w.tls == before.tls
	}
	return w.tls.ClientCAs.Equal(before.tls.ClientCAs)
}

func (w *way) expects(sender string) bool {
	return slices.ContainsFunc(w.Senders, func(s config.Sender) bool { return s.Name == sender })
}
