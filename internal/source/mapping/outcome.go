package mapping

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"strings"

	"cairn/internal/event"
	"cairn/internal/sys/jsonspan"
)

var outcomes = map[string]string{
	"success": event.Success, "successful": event.Success, "succeeded": event.Success, "ok": event.Success,
	"allow": event.Success, "allowed": event.Success, "true": event.Success,
	"failure": event.Failure, "fail": event.Failure, "failed": event.Failure, "error": event.Failure,
	"deny": event.Failure, "denied": event.Failure, "false": event.Failure,
	"forbidden": event.Failure, "unauthorized": event.Failure, "unauthorised": event.Failure,
	"errored": event.Failure, "timeout": event.Failure, "timed_out": event.Failure, "startup_failure": event.Failure,
}

// Outcome reads a word or an HTTP status. It returns "" for any that it does not know.
func Outcome(written string) string {
	word := outcomeWord(written)
	number, reason, _ := strings.Cut(word, " ")
	status, err := strconv.Atoi(number)
	switch {
	case err != nil:
		return outcomes[word]
	case reason != "" && !strings.EqualFold(reason, http.StatusText(status)):
		// "403 Forbidden" is a status, and "403 rows" is not.
		return ""
	case status >= 100 && status < 400:
		return event.Success
	case status >= 400 && status < 600:
		return event.Failure
	}
	return ""
}

// outcomeWord gives one spelling to a word in any case, and to a whole number such as 403.0.
func outcomeWord(written string) string {
	word := strings.ToLower(strings.TrimSpace(written))
	if !strings.ContainsAny(word, "0123456789") {
		return word
	}
	number, err := strconv.ParseFloat(word, 64)
	if err == nil && number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		return strconv.FormatInt(int64(number), 10)
	}
	return word
}

// outcome tries the source's own words, then the format's, then the usual ones.
func (m *Mapper) outcome(p picked) string {
	if failure := p.first(fieldError, jsonspan.Value.Text); failure != "" && failure != "None" {
		return cmp.Or(m.outcomes[outcomeWord(failure)], event.Failure)
	}
	own := ""
	if len(m.outcomes) > 0 {
		own = p.first("outcome", func(v jsonspan.Value) string { return m.outcomes[outcomeWord(v.Text())] })
	}
	if own != "" {
		return own
	}
	return p.first("outcome", func(v jsonspan.Value) string {
		written := v.Text()
		return cmp.Or(p.outcomes[outcomeWord(written)], Outcome(written))
	})
}
