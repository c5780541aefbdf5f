package config

// Listener holds the keys of a source that has a port of its own, as written.
// Package syslogd judges them.
type Listener struct {
	Listen         string   `toml:"listen"`
	TLSCert        string   `toml:"tls_cert"`
	TLSKey         string   `toml:"tls_key"`
	TLSClientCA    string   `toml:"tls_client_ca"`
	Allow          []string `toml:"allow"`
	TimeZone       string   `toml:"time_zone"`
	SpoolSize      any      `toml:"spool_size"`
	MaxSenders     *int     `toml:"max_senders"`
	MaxConnections *int     `toml:"max_connections"`
}
