// Package ui serves the web UI, which is built from web/ into dist.
package ui

import (
	"embed"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

//go:embed dist
var built embed.FS

// policy lets the page run its own files and reach its own server, and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Routes adds the page's own address and its files to mux.
func Routes(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", Page)
	mux.Handle("GET /assets/{name}", gzhttp.GzipHandler(http.HandlerFunc(asset)))
}

// WantsPage reports whether a person has opened an address that no route takes.
// It may be a screen's, and the page says so if it is not.
func WantsPage(r *http.Request) bool {
	return r.Method == http.MethodGet && !strings.HasPrefix(r.URL.Path+"/", "/api/") &&
		strings.Contains(r.Header.Get("Accept"), "text/html")
}

// Page serves the one page that draws every screen.
func Page(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	// An address may hold a query, which no other site should learn.
	w.Header().Set("Referrer-Policy", "same-origin")
	http.ServeFileFS(w, r, built, "dist/index.html")
}

func asset(w http.ResponseWriter, r *http.Request) {
	// Each name holds a hash of the content.
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, built, "dist/assets/"+r.PathValue("name"))
}
