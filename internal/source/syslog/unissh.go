package syslog

import (
	"fmt"
	"strconv"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/source/unissh"
	"cairn/internal/words"
)

// uniSSHElement marks UniSSH's messages, whose app name can be configured.
const uniSSHElement = "unissh@32473"

// A seq is the claim of one of UniSSH's entries.
type seq int64

// readUniSSH reports whether m is one of UniSSH's entries, and if so fills in e.
func readUniSSH(e *source.Event, m message) bool {
	if !strings.Contains(m.data, uniSSHElement) {
		return false
	}
	params := map[string]string{}
	walkData(m.data, func(id, name, value string) {
		if id == uniSSHElement {
			params[name] = unescape(value)
		}
	})
	n, err := strconv.ParseInt(params["seq"], 10, 63)
	if err != nil || n < 1 {
		return false
	}
	body := strings.TrimSpace(m.text)
	unissh.DescribeShown(&e.Event, body, e.OccurredAt)
	e.ID = strconv.FormatInt(n, 10)
	if e.Sender != Others {
		// The content leaves out what a relay may rewrite or add. Stored events are
		// deduplicated by it and the identity, so neither can ever change.
		e.Identity, e.Order, e.Claim = "unissh "+e.ID, n, seq(n)
		e.Content = fmt.Appendf(nil, "%d %x %x %x %s", m.at.Unix(), params["event"], params["space_id"], params["vault_id"], body)
	}
	return true
}

var checker = check.All{check.Conflicts{}, gaps{}}

// gaps follows the seqs of the UniSSH server on one host. It costs other hosts nothing.
type gaps struct{}

const (
	seqsKey = "seqs"
	// maxRuns bounds the state, which anyone who can reach the port can add to.
	maxRuns = 1000
)

type seqs struct {
	Seen event.Ranges `json:"seen"`
	// Forgotten counts the missing seqs below Seen that are no longer listed.
	Forgotten int64 `json:"forgotten,omitempty"`
}

func claimed(a source.Arrival) (claims []int64) {
	for _, e := range a.Events {
		if n, ok := e.Claim.(seq); ok && e.Novelty == source.New {
			claims = append(claims, int64(n))
		}
	}
	return claims
}

// Needs implements source.Checker.
func (gaps) Needs(a source.Arrival) []string {
	if len(claimed(a)) == 0 {
		return nil
	}
	return []string{seqsKey, check.ReportedKey, check.StandingKey}
}

// Check implements source.Checker.
func (gaps) Check(state source.State, a source.Arrival) []source.Report {
	claims := claimed(a)
	if len(claims) == 0 {
		return nil
	}
	s := check.Load[seqs](state, seqsKey)
	for _, n := range claims {
		s.add(n)
	}
	check.Save(state, seqsKey, s)
	check.Save(state, check.StandingKey, s.standing())
	return check.Settle(state, a, s.fault())
}

func (s *seqs) add(n int64) {
	if s.Forgotten > 0 && n < s.Seen[0][0] {
		return
	}
	if s.Seen.Add(n, n); len(s.Seen) > maxRuns {
		s.Forgotten += s.Seen[:2].Holes().Count()
		s.Seen = s.Seen[1:]
	}
}

func (s *seqs) missing() int64 { return s.Seen.Holes().Count() + s.Forgotten }

func (s *seqs) fault() check.Fault {
	holes := s.Seen.Holes()
	f := check.Fault{Kind: event.KindGap, Where: s.Seen.Holes(), Times: s.Forgotten}
	if s.Forgotten > 0 {
		f.Where.Set(0, true) // which nothing can fill
	}
	f.Describe = func() (string, any) {
		var where []string
		if s.Forgotten > 0 {
			where = append(where, fmt.Sprintf("%d below seq %d", s.Forgotten, s.Seen[0][0]))
		}
		if len(holes) > 0 {
			where = append(where, "seq "+words.Ranges(holes))
		}
		evidence := holes.Extent()
		evidence.Count = s.missing()
		return fmt.Sprintf("%s: %s. UniSSH sends its whole log again if its syslog row in audit_sink_cursor is deleted while it is stopped.",
			words.Plural(s.missing(), "entry is missing", "entries are missing"), strings.Join(where, ", and ")), evidence
	}
	return f
}

func (s *seqs) standing() check.Standing {
	standing := check.Standing{Whole: s.missing() == 0}
	standing.From, standing.To = s.Seen.Bounds()
	standing.Summary = fmt.Sprintf("counted from seq %d to %d: %d missing; syslog carries no hashes", standing.From, standing.To, s.missing())
	return standing
}
