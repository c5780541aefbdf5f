package syslog

import (
	"cmp"
	"net/netip"
	"regexp"
	"strings"

	"cairn/internal/event"
)

// describe fills the columns that a message gives.
func describe(e *event.Event, m message) {
	e.Type, e.Text = m.app, cmp.Or(strings.TrimSpace(m.text), m.data, m.app)
	switch m.app {
	case "sshd", "sshd-session":
		describeLogin(e)
	case "sudo":
		describeSudo(e)
	}
}

var (
	loginPattern = regexp.MustCompile(`^(?:(Accepted|Failed) \S+ for (?:invalid user )?|Invalid user )(.*?) from (\S+) port \d+(.*)`)
	sudoPattern  = regexp.MustCompile(`^(\S+) : ([A-Z]+=)?(?:.*? ; )?USER=(\S+) ; (?:.*? ; )?COMMAND=(\S+)`)
)

// maxDescribed keeps the patterns off the tail of a huge message.
const maxDescribed = 8 << 10

func describeLogin(e *event.Event) {
	match := loginPattern.FindStringSubmatch(e.Text[:min(len(e.Text), maxDescribed)])
	if match == nil {
		return
	}
	e.Outcome = event.Failure
	if match[1] == "Accepted" {
		e.Outcome = event.Success
	} else if strings.Contains(match[4], " port ") {
		// A stranger chooses the user's name, and can put an address in it.
		return
	}
	e.Actor = match[2]
	if ip, err := netip.ParseAddr(match[3]); err == nil {
		e.IP = ip.String()
	}
}

// describeSudo goes by sudo giving its reason to refuse before the first NAME=.
func describeSudo(e *event.Event) {
	match := sudoPattern.FindStringSubmatch(e.Text[:min(len(e.Text), maxDescribed)])
	if match == nil {
		return
	}
	e.Actor, e.Outcome = match[1], event.Failure
	if match[2] != "" {
		e.Outcome = event.Success
	}
	// The user chooses the working folder's name, and can put these in it.
	if strings.Count(e.Text, " ; USER=") == 1 && strings.Count(e.Text, " ; COMMAND=") == 1 {
		e.Target, e.Exe = match[3], match[4]
	}
}
