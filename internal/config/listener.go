package config

// Listener holds the keys of a source that has a port of its own.
type Listener struct {
	Listen string `toml:"listen"`
}
