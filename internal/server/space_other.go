//go:build !(linux || darwin || freebsd)

package server

import (
	"errors"

	"cairn/internal/writer/watch"
)

func spaceAt(string) (watch.Space, error) { return watch.Space{}, errors.ErrUnsupported }
