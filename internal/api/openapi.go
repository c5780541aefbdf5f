package api

import _ "embed" // for the directive below

// The web UI's types are generated from this.
//
//go:embed openapi.json
var openAPI []byte

func (*API) openAPI(c call) error {
	c.w.Header().Set("Content-Type", "application/json")
	_, _ = c.w.Write(openAPI)
	return nil
}
