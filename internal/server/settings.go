package server

import (
	"crypto/tls"
	"errors"
	"fmt"

	"cairn/internal/auth"
	"cairn/internal/config"
	"cairn/internal/intake"
	"cairn/internal/retention"
	"cairn/internal/sink"
	"cairn/internal/syslogd"
	"cairn/internal/watch"
	"cairn/internal/witness"
)

// settings are what a reload replaces.
type settings struct {
	tokens      *auth.Tokens
	intake      *intake.Setup
	syslog      *syslogd.Setup
	policy      *watch.Policy
	sinks       *sink.Setup
	rules       []config.Rule
	witnesses   *witness.Setup
	retention   retention.Policy
	certificate *tls.Certificate
	// replaced is closed once these are no longer in force.
	replaced chan struct{}
}

// load reads every file, so that a bad one changes nothing.
func (o Options) load(tokens func() (*auth.Tokens, error)) (*settings, error) {
	c, err := config.Load(o.Config)
	if err != nil {
		return nil, err
	}
	return o.settle(c, tokens)
}

func (o Options) settle(c *config.Config, tokens func() (*auth.Tokens, error)) (_ *settings, err error) {
	s := &settings{policy: watch.NewPolicy(c.Sources), rules: c.Rules, replaced: make(chan struct{})}
	if o.Trino != nil && c.Archive == nil {
		return nil, errors.New("--trino searches the archive, and there is none; give the file with [archive] as --config")
	}
	if o.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(o.TLSCert, o.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		s.certificate = &certificate
	}
	if s.tokens, err = tokens(); err != nil {
		return nil, err
	}
	var syslogErr, sinksErr, witnessesErr, retentionErr error
	s.retention, retentionErr = retention.PolicyOf(c)
	s.intake, err = intake.NewSetup(c, s.tokens)
	s.syslog, syslogErr = syslogd.NewSetup(c)
	s.sinks, sinksErr = sink.NewSetup(c.Sinks)
	s.witnesses, witnessesErr = witness.NewSetup(c.Witnesses)
	return s, errors.Join(err, syslogErr, sinksErr, witnessesErr, retentionErr)
}

// CheckConfig makes every check of a configuration file that a server would. It opens
// no port and no trail.
func CheckConfig(path string) (*config.Config, error) {
	c, err := config.Load(path)
	if err == nil {
		_, err = Options{}.settle(c, func() (*auth.Tokens, error) { return nil, nil })
	}
	return c, err
}
