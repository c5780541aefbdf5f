package syslog

import (
	"cmp"
	"regexp"
	"strings"

	"cairn/internal/event"
)

// noOutcome is for a line that names who tried, where another line says how the attempt ended.
const noOutcome = ""

// The forms of OpenSSH follow its auth.c, auth-pam.c and packet.c.
var sshForms = []form{
	newForm(event.Success, `Accepted \S+ for (?P<actor>.*?) from (?P<ip>\S+) port \d+`),
	newForm(event.Failure, `Failed \S+ for (?:invalid user |illegal user )?(?P<actor>.*?) from (?P<ip>\S+) port \d+`),
	newForm(event.Failure, `(?:Invalid|Illegal) user (?P<actor>.*?) from (?P<ip>\S+)(?: port \d+|$)`),
	newForm(event.Failure, `(?:error: )?maximum authentication attempts exceeded for (?:invalid user )?(?P<actor>.*?) from (?P<ip>\S+) port \d+`),
	newForm(event.Failure, `error: PAM: Authentication failure for (?:illegal user )?(?P<actor>.*) from (?P<ip>\S+)$`),
	newForm(event.Failure, `User (?P<actor>\S+)(?: from (?P<ip>\S+))? not allowed because `),
	newForm(noOutcome, `(?:Partial|Postponed) \S+ for (?:invalid user )?(?P<actor>.*?) from (?P<ip>\S+) port \d+`),
	newForm(noOutcome, `(?:Connection (?:closed|reset) by|Disconnected from|Disconnecting) (?:authenticating |invalid )?user (?P<actor>.*?) (?P<ip>\S+) port \d+`),
}

func describeSSH(e *event.Event, line string) {
	describeBy(e, line, sshForms)
	if e.Outcome != event.Success && strings.Count(line, " port ") > 1 {
		// A stranger chooses the user's name, and can put an address in it.
		e.Actor, e.IP = "", ""
	}
}

// Dropbear puts a port after every address, with no brackets even for IPv6.
var dropbearForms = []form{
	newForm(event.Success, `(?:Password|Pubkey|PAM password) auth succeeded for '(?P<actor>[^']*)'.* from (?P<ip>\S+):\d+$`),
	newForm(event.Failure, `Bad (?:PAM )?password attempt for '(?P<actor>[^']*)' from (?P<ip>\S+):\d+$`),
	newForm(event.Failure, `Login attempt for nonexistent user(?: from (?P<ip>\S+):\d+)?$`),
}

// The forms of login are those of util-linux, then shadow, then BusyBox. The first two write
// (unknown) or UNKNOWN for a name that has no account, since it may be a password.
var loginForms = []form{
	newForm(event.Success, `LOGIN ON \S+ BY (?P<actor>\S+)(?: FROM (?P<ip>\S+))?$`),
	newForm(event.Failure, `(?:FAILED LOGIN (?:\d+|SESSION)|TOO MANY LOGIN TRIES \(\d+\)) FROM (?P<ip>\S*) FOR (?:\(unknown\)|(?P<actor>.*?)), `),
	newForm(event.Failure, `FAILED LOGIN \(\d+\) on '[^']*'(?: from '(?P<ip>[^']*)')? FOR '(?:UNKNOWN|(?P<actor>.*))', `),
	newForm(event.Failure, `invalid password for '(?:UNKNOWN|(?P<actor>[^']*))' +on '[^']*'(?: from '(?P<ip>[^']*)')?$`),
	newForm(event.Success, `(?P<actor>ROOT) LOGIN ON \S+(?: FROM (?P<ip>\S+))?$`),
	newForm(event.Success, `(?P<actor>ROOT|root) (?:LOGIN|login) +on '[^']*'(?: from '(?P<ip>[^']*)')?$`),
}

func describeLogin(e *event.Event, line string) {
	describeBy(e, line, loginForms)
	if strings.HasPrefix(line, "ROOT ") && e.Actor == "ROOT" {
		e.Actor = "root"
	}
}

// The forms of su are those of util-linux, then shadow, then BusyBox, then the BSDs. Shadow's su
// writes BusyBox's form too, after its own.
var suForms = []form{
	newForm(event.Success, `\(to (?P<target>\S+)\) (?P<actor>\S*) on \S+$`),
	newForm(event.Failure, `FAILED SU \(to (?P<target>\S+)\) (?P<actor>\S*) on \S+$`),
	newForm(event.Success, `Successful su for (?P<target>\S+) by (?:\?\?\?|(?P<actor>\S+))$`),
	newForm(event.Failure, `FAILED su for (?P<target>\S+) by (?:\?\?\?|(?P<actor>\S+))$`),
	newForm(event.Success, `\+ \S+ (?:\?\?\?|(?P<actor>[^\s:]+)):(?P<target>\S+)$`),
	newForm(event.Failure, `- \S+ (?:\?\?\?|(?P<actor>[^\s:]+)):(?P<target>\S+)$`),
	newForm(event.Success, `(?P<actor>\S+) to (?P<target>\S+) on /dev/\S+$`),
	newForm(event.Failure, `BAD SU (?P<actor>\S+) to (?P<target>\S+) on /dev/\S+$`),
}

var pamPattern = regexp.MustCompile(`^pam_\w+\(([^:]+):auth\): authentication failure; ` +
	`logname=(\S*) uid=\d+ euid=\d+ tty=\S* ruser=(\S*) rhost=(\S*)(?: +user=(.*))?$`)

// describePAM reads a wrong password, whichever program asked for it. It is all that sudo-rs logs of one.
func describePAM(e *event.Event, line string) {
	match := pamPattern.FindStringSubmatch(line)
	if match == nil {
		return
	}
	service, loginName, caller, remote, account := match[1], match[2], match[3], match[4], match[5]
	e.Actor, e.Outcome = account, event.Failure
	e.IP, _ = event.Address(remote)
	switch service {
	case "su", "su-l":
		e.Actor, e.Target = cmp.Or(caller, loginName), account
	case "sudo", "sudo-i":
		// With rootpw or targetpw, the account whose password was asked is not the caller's.
		e.Actor = cmp.Or(caller, loginName, account)
	case "sshd":
		// Its own line follows, and a rule that counts failed logins must count this one once.
		e.Outcome = noOutcome
	}
}
