package api

// connect says where the first sender's token is. It gives the path, and never the secret.
func (a *API) connect(c call) error {
	var file *string
	if path, exists := a.IngestTokenFile(); exists {
		file = &path
	}
	return c.json(map[string]any{"ingest_token_file": file})
}
