package server

import "log/slog"

// warnOfSignIn names the settings that will do for a trial, but not for long.
func (o Options) warnOfSignIn() {
	if o.SessionKey == "" {
		slog.Warn("CAIRN_SESSION_KEY is not set, so a restart signs everyone out and no other instance accepts this one's sessions")
	}
	if o.Directory != nil && !o.Directory.Encrypted() {
		slog.Warn("passwords go to the directory unencrypted; use ldaps:// or CAIRN_LDAP_START_TLS=true")
	}
}
