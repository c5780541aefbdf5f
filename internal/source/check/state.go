// Package check holds the checkers that every kind shares, and the parts that a
// kind's own checker is built from.
package check

import (
	"encoding/json"
	"fmt"

	"cairn/internal/source"
)

// Load decodes the JSON at key, or returns the zero T if it is absent. State
// that does not decode was not written by Cairn. It reads as absent, since
// failing would stop the sender's events from being stored.
func Load[T any](s source.State, key string) (value T) {
	if json.Unmarshal(s.Get(key), &value) != nil {
		return *new(T)
	}
	return value
}

// Save stores value at key as JSON.
func Save(s source.State, key string, value any) {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("check: state %q: %v", key, err))
	}
	s.Set(key, encoded)
}

// Memory is a State for offline verifiers and tests.
type Memory map[string][]byte

// Get implements source.State.
func (m Memory) Get(key string) []byte { return m[key] }

// Set implements source.State.
func (m Memory) Set(key string, value []byte) {
	if len(value) == 0 {
		delete(m, key)
	} else {
		m[key] = value
	}
}
