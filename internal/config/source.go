package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"cairn/internal/event"
)

// Agents is the source that always exists. It needs no secret, because its
// senders use the ingest tokens.
const Agents = "agents"

const agentsKind = "corvo"

// A Source is a configured way in. Whether its kind exists, and needs a secret,
// is for the caller to judge.
type Source struct {
	Name       string `toml:"name"`
	Kind       string `toml:"kind"`
	SecretEnv  string `toml:"secret_env"`
	SecretFile string `toml:"secret_file"`
	// Signature picks a scheme, for a kind that has several.
	Signature string `toml:"signature"`
	// Secrets are all accepted, so that one can be rotated without a gap.
	Secrets []Secret `toml:"-"`
	// SilentAfter is zero for the default, which depends on the sender.
	SilentAfter time.Duration `toml:"-"`
	// Senders are those that are expected. Others may deliver too.
	Senders []Sender `toml:"-"`
	// Listed is false only for Agents, when the file does not mention it.
	Listed bool `toml:"-"`

	file string
}

// Errorf returns an error that says which file and source it is about.
func (s Source) Errorf(format string, args ...any) error {
	err := fmt.Errorf("source %q: %w", s.Name, fmt.Errorf(format, args...))
	if s.file == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.file, err)
}

type sourceTable struct {
	Source
	// Inline is decoded only to be refused with better advice than "unknown key".
	Inline any `toml:"secret"`

	Silence  any           `toml:"silent_after"`
	Expected []senderTable `toml:"sender"`
}

func resolveSources(path string, tables []sourceTable, secrets secretReader) ([]Source, error) {
	sources := []Source{{Name: Agents, Kind: agentsKind, file: path}}
	seen := map[string]bool{}
	var errs []error
	for i, table := range tables {
		s, err := table.resolve(path, secrets)
		switch {
		case s.Name == "":
			errs = append(errs, fmt.Errorf(`%s: source number %d has no name; add name = "…"`, path, i+1))
		case seen[s.Name]:
			errs = append(errs, s.Errorf("the name is used twice; rename or remove one of them"))
		case err != nil:
			errs = append(errs, s.Errorf("%w", err))
		case s.Name == Agents:
			sources[0] = s
		default:
			sources = append(sources, s)
		}
		seen[s.Name] = true
	}
	return sources, errors.Join(errs...)
}

// A name is a segment of a URL and a value in queries, unescaped in both.
var namePattern = regexp.MustCompile(`^[a-z0-9_-]{1,64}$`)

func (t sourceTable) resolve(path string, secrets secretReader) (s Source, err error) {
	s = t.Source
	s.file, s.Listed = path, true
	s.Kind = strings.ToLower(s.Kind)
	if s.Name == Agents && s.Kind == "" {
		s.Kind = agentsKind
	}
	switch {
	case !namePattern.MatchString(s.Name):
		err = errors.New("a name is 1 to 64 of the characters a-z, 0-9, _ and -; rename the source")
	case s.Name == event.Own:
		err = errors.New("the name is reserved for Cairn's own events; choose another")
	case s.Name == Agents && s.Kind != agentsKind:
		err = fmt.Errorf("this source is always of kind %s; choose another name for one of kind %q", agentsKind, s.Kind)
	case s.Kind == "":
		err = fmt.Errorf("it has no kind; add one, such as kind = %q", agentsKind)
	case t.Inline != nil:
		err = errors.New(`a secret is never written inline; write secret_env = "VARIABLE" or secret_file = "PATH" instead`)
	default:
		s.Secrets, err = secrets(s.SecretEnv, s.SecretFile, filepath.Dir(path))
	}
	if err == nil {
		s.SilentAfter, err = silentAfter(t.Silence)
	}
	if err == nil {
		s.Senders, err = resolveSenders(t.Expected)
	}
	return s, err
}
