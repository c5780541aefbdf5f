package syslog

import (
	"strings"
	"testing"
)

// lines gives a tag and a text, and their actor, ip, outcome, target and exe.
var lines = map[string]string{
	"sshd[1]: Accepted publickey for ana from 192.0.2.7 port 22 ssh2: ED25519 SHA256:x":         "ana|192.0.2.7|success||",
	"sshd-session[1]:  Failed password for invalid user a b from 2001:0db8::1 port 22 ssh2":     "a b|2001:db8::1|failure||",
	"sshd[1]: Invalid user admin from 192.0.2.7 port 22":                                        "admin|192.0.2.7|failure||",
	"sshd[1]: Invalid user ana from 10.0.0.1 port 1 from 192.0.2.7 port 22":                     "||failure||",
	"sshd[1]: Connection closed: Accepted password for root from 10.0.0.1 port 1":               "||||",
	"cron[1]: Accepted password for root from 10.0.0.1 port 1":                                  "||||",
	"sudo:      ana : TTY=pts/0 ; PWD=/home/ana ; USER=root ; COMMAND=/bin/ls -l":               "ana||success|root|/bin/ls",
	"sudo: ana : PWD=/ ; USER=root ; ENV=A=b ; COMMAND=/bin/id":                                 "ana||success|root|/bin/id",
	"sudo: ana : user NOT in sudoers ; TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/sh":         "ana||failure|root|/bin/sh",
	"sudo: ana : 3 incorrect password attempts ; PWD=/ ; USER=root ; COMMAND=/bin/sh":           "ana||failure|root|/bin/sh",
	"sudo: ana : PWD=/tmp/x ; USER=nobody ; COMMAND=/bin/true ; USER=root ; COMMAND=/bin/sh":    "ana||success||",
	"sudo: pam_unix(sudo:session): session opened for user root(uid=0) by ana(uid=1000) USER=x": "||||",

	"sshd-auth[1]: Invalid user  from ::ffff:192.0.2.7 port 22":                                     "|192.0.2.7|failure||",
	"sshd[1]: Invalid user admin from 192.0.2.7":                                                    "admin|192.0.2.7|failure||",
	"/usr/sbin/sshd[1]: Accepted keyboard-interactive/pam for ana from fe80::1%eth0 port 22 ssh2":   "ana|fe80::1|success||",
	"sshd[1]: [ID 800047 auth.info] Accepted password for ana from 192.0.2.7 port 22 ssh2":          "ana|192.0.2.7|success||",
	"sshd[1]: error: maximum authentication attempts exceeded for root from 192.0.2.7 port 22 ssh2": "root|192.0.2.7|failure||",
	"sshd[1]: error: PAM: Authentication failure for illegal user x from 192.0.2.7":                 "x|192.0.2.7|failure||",
	"sshd[1]: User ana from gw.example not allowed because not listed in AllowUsers":                "ana||failure||",
	"sshd[1]: Partial publickey for ana from 192.0.2.7 port 22 ssh2":                                "ana|192.0.2.7|||",
	"sshd[1]: Connection closed by authenticating user ana 192.0.2.7 port 22 [preauth]":             "ana|192.0.2.7|||",
	"sshd[1]: Connection closed by invalid user a 10.0.0.1 port 1 192.0.2.7 port 22 [preauth]":      "||||",
	"dropbear[1]: Password auth succeeded for 'root' from 192.0.2.7:5123":                           "root|192.0.2.7|success||",
	"dropbear[1]: Bad password attempt for 'root' from 2001:db8::1:5123":                            "root|2001:db8::1|failure||",

	"sudo: ana :  PWD=/home/ana ; USER=root ; COMMAND=/usr/bin/id":                               "ana||success|root|/usr/bin/id",
	"sudo-rs: ana : TTY=/dev/pts/0 ; PWD=/ ; USER=root ; COMMAND=/usr/bin/id -u":                 "ana||success|root|/usr/bin/id",
	"sudo: ana : HOST=h1 ; CHROOT=/a ; PWD=/ ; USER=db ; GROUP=db ; TSID=01 ; COMMAND=/bin/id":   "ana||success|db|/bin/id",
	"sudo: ana : USER=root ; COMMAND=/bin/id":                                                    "ana||success|root|/bin/id",
	"sudo: ana lee@corp : PWD=/ ; USER=root ; COMMAND=/bin/id":                                   "ana lee@corp||success|root|/bin/id",
	"sudo: ana : a password is required ; PWD=/ ; USER=root ; COMMAND=/bin/id":                   "ana||failure|root|/bin/id",
	"sudo: ana : command not allowed ; TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=list":             "ana||failure|root|list",
	"sudo: ana : unable to resolve host h1 : No such name ; PWD=/ ; USER=root ; COMMAND=/bin/id": "ana||||",
	"sudo: ana : (command continued) x ; USER=root ; COMMAND=/bin/sh":                            "ana||||",
	`sudo: @cee:{"sudo":{"accept":{"submituser":"ana","command":"/bin/id","runuser":"root"}}}`:   "ana||success|root|/bin/id",
	`sudo: @cee:{"sudo":{"reject":{"submituser":"ana","command":"/bin/id","runuser":"root"}}}`:   "ana||failure|root|/bin/id",

	"su[1]: (to root) ana on pts/0":           "ana||success|root|",
	"su[1]: FAILED SU (to root) ana on pts/0": "ana||failure|root|",
	"su[1]: Successful su for db by root":     "root||success|db|",
	"su[1]: FAILED su for root by ???":        "||failure|root|",
	"su: + /dev/pts/0 ana:root":               "ana||success|root|",
	"su: BAD SU ana to root on /dev/pts/0":    "ana||failure|root|",

	"login[1]: LOGIN ON pts/0 BY ana FROM 192.0.2.7":                                                "ana|192.0.2.7|success||",
	"login[1]: ROOT LOGIN ON tty1":                                                                  "root||success||",
	"login[1]: ROOT LOGIN  on '/dev/tty1'":                                                          "root||success||",
	"login[1]: root login on 'ttyS0'":                                                               "root||success||",
	"login[1]: FAILED LOGIN 1 FROM tty1 FOR ana, Authentication failure":                            "ana||failure||",
	"login[1]: FAILED LOGIN 1 FROM tty1 FOR (unknown), Authentication failure":                      "||failure||",
	"login[1]: FAILED LOGIN (1) on '/dev/pts/0' from '192.0.2.7' FOR 'ana', Authentication failure": "ana|192.0.2.7|failure||",
	"login[1]: invalid password for 'UNKNOWN' on 'ttyS0'":                                           "||failure||",

	"sudo: pam_unix(sudo:auth): " + pamFailure + "ruser=ana rhost=  user=root":         "ana||failure||",
	"su: pam_unix(su-l:auth): " + pamFailure + "ruser=ana rhost=  user=root":           "ana||failure|root|",
	"vsftpd: pam_unix(vsftpd:auth): " + pamFailure + "ruser=x rhost=::ffff:192.0.2.7":  "|192.0.2.7|failure||",
	"sshd[1]: pam_unix(sshd:auth): " + pamFailure + "ruser= rhost=192.0.2.7  user=ana": "ana|192.0.2.7|||",
}

const pamFailure = "authentication failure; logname= uid=1000 euid=0 tty=/dev/pts/0 "

func columns(t *testing.T, line string) string {
	t.Helper()
	e := read(t, record(now, "<86>Jan  5 10:00:01 h1 "+line), "")
	return strings.Join([]string{e.Actor, e.IP, e.Outcome, e.Target, e.Exe}, "|")
}

func TestLoginsAndSudo(t *testing.T) {
	for line, want := range lines {
		equal(t, line, columns(t, line), want)
	}
}

func TestARepeatedMessageHasTheColumnsOfWhatItRepeats(t *testing.T) {
	for line, want := range lines {
		tag, text, _ := strings.Cut(line, ": ")
		for _, space := range []string{"", " "} {
			repeated := tag + ":" + space + " message repeated 3 times: [" + space + text + "]"
			equal(t, repeated, columns(t, repeated), want)
		}
	}
}
