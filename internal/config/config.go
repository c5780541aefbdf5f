// Package config reads the optional configuration file and the secrets that it
// points to.
package config

import (
	"errors"
	"fmt"

	"cairn/internal/files"
)

// A Config has been checked, has its defaults filled in and its secrets read.
type Config struct {
	// Sources starts with Agents; the others follow in the order of the file.
	Sources []Source
	Limits  Limits
}

// document is the file as written.
type document struct {
	Sources []sourceTable `toml:"source"`
	Limits  limitsTable   `toml:"limits"`
}

// Load reads the file at path, or gives the defaults if path is empty. It
// reports every faulty source at once, to save the operator a restart for each.
func Load(path string) (*Config, error) { return loadWith(path, readSecrets) }

// LoadWithoutSecrets is Load for a command that authenticates nobody, and so may
// run where the secrets are not.
func LoadWithoutSecrets(path string) (*Config, error) {
	return loadWith(path, func(_, _, _ string) ([]Secret, error) { return nil, nil })
}

// A secretReader reads those that a variable or a file in dir holds.
type secretReader func(variable, file, dir string) ([]Secret, error)

func loadWith(path string, secrets secretReader) (*Config, error) {
	var doc document
	if path != "" {
		text, err := files.ReadText(path)
		if err != nil {
			return nil, fmt.Errorf("reading the configuration: %w; check the path given as --config", err)
		}
		if err := files.DecodeTOML(path, text, &doc); err != nil {
			return nil, err
		}
	}
	sources, sourcesErr := resolveSources(path, doc.Sources, secrets)
	limits, limitsErr := doc.Limits.resolve(path)
	if err := errors.Join(sourcesErr, limitsErr); err != nil {
		return nil, err
	}
	return &Config{Sources: sources, Limits: limits}, nil
}

// Source returns the source of that name, which must be of that kind.
func (c *Config) Source(name, kind string) (Source, error) {
	for _, s := range c.Sources {
		if s.Name == name && s.Kind != kind {
			return s, s.Errorf("it is of kind %s, not %s; check --source", s.Kind, kind)
		} else if s.Name == name {
			return s, nil
		}
	}
	return Source{}, fmt.Errorf("no source is named %q; give --config a file that has it, with kind = %q", name, kind)
}
