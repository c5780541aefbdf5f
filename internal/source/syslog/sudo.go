package syslog

import (
	"encoding/json"
	"regexp"
	"strings"

	"cairn/internal/event"
)

var (
	// sudoPattern matches the user, and then a reason if there is one before the first field.
	// sudo-rs leaves two spaces where it has no terminal to name.
	sudoPattern = regexp.MustCompile(`^([^\s:][^:]*?) : +(?:(.*?) ; )??(?:HOST|TTY|CHROOT|PWD|CWD|USER)=`)
	// continuedPattern matches the later parts of a line that sudo split. They hold only arguments.
	continuedPattern = regexp.MustCompile(`^([^\s:][^:]*?) : \(command continued\) `)
	commandPattern   = regexp.MustCompile(` [:;] USER=(.+?) ; (?:.*? ; )?COMMAND=(\S+)`)
	// warningPattern matches the reasons after which sudo still runs the command.
	warningPattern = regexp.MustCompile(`^(?:unable to resolve host|problem with defaults entries|unknown defaults entry)`)
)

// describeSudo reads the lines of sudo and sudo-rs. Only a refusal or a warning has a reason.
func describeSudo(e *event.Event, line string) {
	if entry, found := strings.CutPrefix(line, "@cee:"); found {
		describeSudoJSON(e, entry)
		return
	}
	if match := continuedPattern.FindStringSubmatch(line); match != nil {
		e.Actor = match[1]
		return
	}
	match := sudoPattern.FindStringSubmatch(line)
	if match == nil {
		return
	}
	e.Actor = match[1]
	reason, command := match[2], commandPattern.FindStringSubmatch(line)
	if command == nil || warningPattern.MatchString(reason) {
		return
	}
	e.Outcome = event.Success
	if reason != "" {
		e.Outcome = event.Failure
	}
	// The user chooses the working folder's name, and can put these in it.
	if strings.Count(e.Text, " ; USER=")+strings.Count(e.Text, " : USER=") == 1 && strings.Count(e.Text, " ; COMMAND=") == 1 {
		e.Target, e.Exe = command[1], command[2]
	}
}

// describeSudoJSON reads what sudo logs with log_format=json.
func describeSudoJSON(e *event.Event, entry string) {
	type request struct{ SubmitUser, RunUser, Command string }
	var logged struct {
		Sudo struct{ Accept, Reject *request }
	}
	if json.Unmarshal([]byte(entry), &logged) != nil {
		return
	}
	r, outcome := logged.Sudo.Accept, event.Success
	if r == nil {
		r, outcome = logged.Sudo.Reject, event.Failure
	}
	if r != nil {
		e.Actor, e.Target, e.Exe, e.Outcome = r.SubmitUser, r.RunUser, r.Command, outcome
	}
}
