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
func Load(path string) (*Config, error) {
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
	sources, sourcesErr := resolveSources(path, doc.Sources)
	limits, limitsErr := doc.Limits.resolve(path)
	if err := errors.Join(sourcesErr, limitsErr); err != nil {
		return nil, err
	}
	return &Config{Sources: sources, Limits: limits}, nil
}
