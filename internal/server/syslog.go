package server

import (
	"path/filepath"

	"cairn/internal/intake/syslogd"
)

// openSyslog starts reading at once, since a syslog sender waits for no answer.
func (s *Server) openSyslog(settings *settings) (err error) {
	s.syslog, err = syslogd.Start(syslogd.Options{
		Writer: s.writer.Writer, Dir: filepath.Join(s.options.Trail.Data, "spool"), Refusals: &s.refusals, Metrics: s.metrics,
	}, settings.syslog)
	return err
}
