package auditd

import (
	"cmp"
	"strings"

	"github.com/elastic/go-libaudit/v2/aucoalesce"
	"github.com/elastic/go-libaudit/v2/auparse"
)

// refusals replace actions that would read as if they had happened.
var refusals = map[string]string{
	"logged-in":      "failed-to-log-in",
	"authenticated":  "failed-to-authenticate",
	"was-authorized": "was-not-authorized",
	"ran-command":    "was-refused-command",
}

// summarise mends the library's summary, from which the server makes an event's
// actor, target and text. The actor is always whoever logged in, and the target
// of a login or of a change to an account is that account.
func summarise(e *aucoalesce.Event, n names) {
	s := &e.Summary
	s.Actor = aucoalesce.Actor{Primary: n.orID(user, e.User.IDs["auid"]), Secondary: n.orID(user, e.User.IDs["uid"])}
	account := cmp.Or(e.Data["acct"], n.orID(kindOf("id", e.Type), e.Data["id"]))
	switch e.Type {
	case auparse.AUDIT_SYSCALL:
		s.Action = cmp.Or(s.Action, e.Data["syscall"])
	case auparse.AUDIT_LOGIN:
		s.Object.Primary = s.Actor.Primary
	case auparse.AUDIT_ADD_USER, auparse.AUDIT_DEL_USER, auparse.AUDIT_USER_MGMT, auparse.AUDIT_USER_CHAUTHTOK,
		auparse.AUDIT_ADD_GROUP, auparse.AUDIT_DEL_GROUP, auparse.AUDIT_GRP_MGMT, auparse.AUDIT_GRP_CHAUTHTOK,
		auparse.AUDIT_ACCT_LOCK, auparse.AUDIT_ACCT_UNLOCK:
		op := e.Data["op"]
		s.Object = aucoalesce.Object{Type: "account", Primary: account, Secondary: phrase("(", strings.TrimSpace(op+phrase(" ", e.Data["grp"], "")), ")")}
		s.Action = strings.TrimSuffix(strings.TrimSuffix(s.Action, "-to"), "-from")
		// usermod reports every change under the type that is meant for passwords.
		if e.Type == auparse.AUDIT_USER_CHAUTHTOK && op != "" && !strings.Contains(op, "password") && !strings.Contains(op, "chauthtok") {
			s.Action = "modified-user-account"
		}
	case auparse.AUDIT_USER_LOGIN, auparse.AUDIT_USER_LOGOUT, auparse.AUDIT_USER_AUTH, auparse.AUDIT_USER_ACCT, auparse.AUDIT_USER_ERR,
		auparse.AUDIT_USER_START, auparse.AUDIT_USER_END, auparse.AUDIT_CRED_ACQ, auparse.AUDIT_CRED_REFR, auparse.AUDIT_CRED_DISP:
		if addr := e.Data["addr"]; addr != "" {
			e.Source = &aucoalesce.Address{IP: addr}
		}
		var from string
		if e.Source != nil {
			from = e.Source.IP
		}
		s.Object.Primary = strings.TrimPrefix(account, "?")
		s.Object.Secondary = strings.TrimSpace(phrase("from ", from, " ") + phrase("on ", e.Data["terminal"], ""))
	}
	if e.Result == "fail" {
		s.Action = cmp.Or(refusals[s.Action], s.Action)
	}
}

// phrase is empty if value is.
func phrase(before, value, after string) string {
	if value == "" {
		return ""
	}
	return before + value + after
}
