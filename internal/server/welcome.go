package server

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"cairn/internal/auth"
)

// URL is the address at which to reach the server, without a final slash.
func (s *Server) URL() string {
	if s.options.PublicURL != nil {
		return strings.TrimSuffix(s.options.PublicURL.String(), "/")
	}
	scheme, addr := "http", s.Addr().(*net.TCPAddr)
	if s.options.TLSCert != "" {
		scheme = "https"
	}
	host := addr.IP.String()
	if addr.IP.IsUnspecified() {
		host = "localhost"
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(addr.Port))
}

// Welcome says where things are, and how to send and find a first event. It
// names the files that hold secrets, since what it writes may end up in a log.
func (s *Server) Welcome(w io.Writer) {
	l := s.options.Trail
	database := absolute(l.SQLitePath())
	if l.Database != "" {
		database = "PostgreSQL"
	}
	fmt.Fprintf(w, `Cairn is serving at %s

  database     %s
  signing key  %s (back it up, apart from the database)
  tokens       %s

Send an event, then find it:

  curl -H %s -d '[{"id":"1","host":"example","event":{"process":{"args":["echo","hello"]}}}]' %s
  curl -H %s %s

Or open that address in a browser, and sign in.

`, s.URL(), database, absolute(l.KeyPath()), s.tokenFiles(),
		s.bearer(auth.Ingest), shellescape.Quote(s.URL()+"/api/ingest"),
		s.bearer(auth.Read), shellescape.Quote(s.URL()+"/api/events?q=hello"))
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// secretFile returns the file with a role's generated secret, if it is still there.
func (s *Server) secretFile(role auth.Role) (string, bool) {
	path := absolute(auth.SecretFile(s.options.Trail.Data, role))
	_, err := os.Stat(path)
	return path, err == nil
}

func (s *Server) tokenFiles() string {
	var lines []string
	for _, role := range []auth.Role{auth.Ingest, auth.Read, auth.Admin} {
		if path, ok := s.secretFile(role); ok {
			lines = append(lines, path)
		}
	}
	lines = append(lines, absolute(filepath.Join(s.options.Trail.Data, auth.FileName))+" (hashes; see cairn token)")
	return strings.Join(lines, "\n               ")
}

func (s *Server) bearer(role auth.Role) string {
	if path, ok := s.secretFile(role); ok {
		return `"Authorization: Bearer $(cat ` + shellescape.Quote(path) + `)"`
	}
	return `"Authorization: Bearer $` + role.Variable() + `"`
}

func (s *Server) ingestTokenFile() (path string, exists bool) { return s.secretFile(auth.Ingest) }
