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
	return check.ReportChanges(state, a, s.fault())
}

func (s *seqs) add(n int64) {
	if s.Forgotten > 0 && n < s.Seen[0][0] {
		return
	}
	s.Seen.Add(n, n)
	if len(s.Seen) > maxRuns {
		s.Forgotten += s.Seen[:2].Holes().Count()
		s.Seen = s.Seen[1:]
	}
}

func (s *seqs) missing() int64 { return s.Seen.Holes().Count() + s.Forgotten }

func (s *seqs) fault() check.Fault {
	where := s.Seen.Holes()
	if s.Forgotten > 0 {
		// Forgotten seqs can never be filled. Nor can seq 0, so it keeps the finding open for them.
		where.Set(0, true)
	}
	return check.Fault{Kind: event.KindGap, Where: where, Times: s.Forgotten, Fact: func() event.Fact {
		lowest, _ := s.Seen.Bounds()
		return event.SyslogGap{Seqs: s.Seen.Holes(), Forgotten: s.Forgotten, Lowest: lowest}
	}}
}

func (s *seqs) standing() check.Standing {
	from, to := s.Seen.Bounds()
	missing := s.missing()
	return check.Standing{Summary: words.SyslogStanding(from, to, missing), From: from, To: to, Whole: missing == 0}
}
