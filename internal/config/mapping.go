package config

// Mapping holds the keys of a source that say where its columns are.
type Mapping struct{}
