package syslog

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
)

const (
	byteOrderMark = "\uFEFF"
	maxHost       = 255
)

// A message is what Cairn reads of either format. An absent field is empty.
type message struct {
	at time.Time
	// local says that at is only what a wall clock showed: its zone is unknown, and
	// so is its year if that is 0.
	local                 bool
	host, app, data, text string
}

// parse reads RFC 5424, or RFC 3164 as it is really sent. It asks less than either
// RFC does, since a field that is too long or too precise is still plain to read.
func parse(s string) (message, bool) {
	s = skipPriority(strings.TrimPrefix(s, byteOrderMark))
	if rest, ok := strings.CutPrefix(s, "1 "); ok {
		return parse5424(rest)
	}
	return parse3164(s)
}

// Sender returns the host that a message names, or else peer. A line with no header
// is most often the rest of the message before it, so it takes that one's sender.
func Sender(message []byte, peer, before string) string {
	m, ok := parse(string(message))
	if !ok {
		return cmp.Or(before, peer)
	}
	return cmp.Or(strings.Clone(event.Clean(m.host)), peer)
}

func skipPriority(s string) string {
	if end := strings.IndexByte(s[:min(len(s), len("<191>"))], '>'); end > 0 && s[0] == '<' {
		if _, err := strconv.ParseUint(s[1:end], 10, 8); err == nil {
			return s[end+1:]
		}
	}
	return s
}

func parse5424(s string) (m message, ok bool) {
	var header [5]string // time, host, app, process and message id
	for i := range header {
		if header[i], s, ok = strings.Cut(s, " "); !ok || header[i] == "" {
			return message{}, false
		} else if header[i] == "-" {
			header[i] = ""
		}
	}
	m.host, m.app = header[1], header[2]
	m.at, ok = parseTime(header[0])
	rest, bare := strings.CutPrefix(s, "-")
	if !bare {
		rest = walkData(s, func(_, _, _ string) {})
		m.data = s[:len(s)-len(rest)]
	}
	if !ok && header[0] != "" || len(m.host) > maxHost || rest == s || rest != "" && !isSpace(rest[0]) {
		return message{}, false
	}
	m.text = strings.TrimPrefix(strings.TrimPrefix(rest, " "), byteOrderMark)
	return m, true
}

// walkData visits each parameter of the structured data that starts s, with its
// value as written. It returns what follows the last whole element.
func walkData(s string, visit func(id, name, value string)) string {
	for strings.HasPrefix(s, "[") {
		end := strings.IndexAny(s, " ]")
		if end < 2 {
			break
		}
		id, rest := s[1:end], s[end:]
		for strings.HasPrefix(rest, " ") {
			name, value, ok := strings.Cut(rest[1:], `="`)
			for end = 0; end < len(value) && value[end] != '"'; end++ {
				if value[end] == '\\' {
					end++
				}
			}
			if !ok || end >= len(value) || strings.ContainsAny(name, " ]") {
				return s
			}
			visit(id, name, value[:end])
			rest = value[end+1:]
		}
		if !strings.HasPrefix(rest, "]") {
			break
		}
		s = rest[1:]
	}
	return s
}

// unescape leaves a backslash before any other character, as RFC 5424 says to.
var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\]`, `]`).Replace

var (
	hostPattern = regexp.MustCompile(`^[\w:][\w.:%-]*\w$|^\w$`)
	tagPattern  = regexp.MustCompile(`^([^\s\[:]+)(?::|\[[^\s\]]*\]:?)$`)
)

func parse3164(s string) (m message, ok bool) {
	word, rest, _ := strings.Cut(s, " ")
	if m.at, ok = parseTime(word); !ok {
		if m.at, rest, ok = cutStamp(s); !ok {
			return message{}, false
		}
		m.local = true
	}
	// A sender on the same machine leaves the host out, and starts with its tag.
	word, after, _ := strings.Cut(rest, " ")
	if after != "" && len(word) <= maxHost && hostPattern.MatchString(word) {
		m.host, rest = word, after
		word, after, _ = strings.Cut(rest, " ")
	}
	if tag := tagPattern.FindStringSubmatch(word); tag != nil {
		m.app, rest = tag[1], after
	}
	m.text = rest
	return m, true
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' }
