package auditd

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/elastic/go-libaudit/v2/aucoalesce"
	"github.com/elastic/go-libaudit/v2/auparse"
)

// A ruling is what a security module did about an access. A later one outweighs an earlier.
type ruling int

const (
	noRuling ruling = iota
	// granted is an access that the policy allows.
	granted
	// tolerated is one that the policy forbids, in a mode that only reports.
	tolerated
	// forbidden is one that the policy forbids, where the record does not say if that was enforced.
	forbidden
	denied
)

var rulingWords = map[ruling]string{granted: "granted", tolerated: "permissive", forbidden: "denied", denied: "denied"}

// A verdict is what one record says of an access.
type verdict struct {
	ruling ruling
	// access is such as "read", and object such as a path. Either may be empty.
	access, object string
}

// These record types are newer than the library's table. An older auditd writes their numbers.
const (
	ipeAccess      auparse.AuditMessageType = 1420
	landlockAccess auparse.AuditMessageType = 1423
)

var newerTypes = map[string]auparse.AuditMessageType{"IPE_ACCESS": ipeAccess, "LANDLOCK_ACCESS": landlockAccess}

var apparmorRulings = map[string]ruling{"AUDIT": granted, "ALLOWED": tolerated, "DENIED": denied, "KILLED": denied}

// seccompRulings is keyed by the upper half of a filter's answer, as in linux/seccomp.h. The
// answers that leave the decision to a tracer or a supervisor are no ruling.
var seccompRulings = map[uint64]ruling{
	0x8000: denied,    // KILL_PROCESS
	0x0000: denied,    // KILL_THREAD
	0x0003: denied,    // TRAP
	0x0005: denied,    // ERRNO
	0x7ffc: tolerated, // LOG
	0x7fff: granted,   // ALLOW
}

// fanotifyRulings is keyed by the low bits of a response: FAN_ALLOW or FAN_DENY.
var fanotifyRulings = map[uint64]ruling{1: granted, 2: denied}

// readVerdict takes the fields of any record.
func readVerdict(h *header, kind auparse.AuditMessageType, data map[string]string) verdict {
	if kind == 0 {
		kind = newerTypes[string(h.name)]
	}
	switch {
	case kind == auparse.AUDIT_AVC, kind == auparse.AUDIT_USER_AVC, auparse.AUDIT_AA <= kind && kind < auparse.AUDIT_AA+100:
		return moduleVerdict(data)
	case kind == auparse.AUDIT_SECCOMP:
		if code, err := strconv.ParseUint(data["code"], 0, 32); err == nil {
			return verdict{ruling: seccompRulings[code>>16], object: data["syscall"]}
		}
	case kind == auparse.AUDIT_FANOTIFY:
		response, _ := strconv.ParseUint(data["resp"], 10, 32)
		return verdict{ruling: fanotifyRulings[response&3]}
	case kind == landlockAccess:
		return verdict{denied, data["blockers"], cmp.Or(data["path"], data["daddr"], data["ocomm"])}
	case kind == ipeAccess:
		v := verdict{granted, strings.ToLower(data["ipe_op"]), data["path"]}
		if strings.HasSuffix(data["rule"], "action=DENY") {
			v.ruling = denied
		}
		if v.ruling == denied && data["enforcing"] == "0" {
			v.ruling = tolerated
		}
		return v
	}
	return verdict{}
}

// moduleVerdict reads the record type that AppArmor, SELinux and Smack share.
func moduleVerdict(data map[string]string) verdict {
	object := cmp.Or(data["path"], data["name"])
	switch {
	case data["apparmor"] != "":
		object = cmp.Or(data["name"], object, data["peer"], data["capname"], data["family"], data["profile"])
		return verdict{apparmorRulings[data["apparmor"]], data["operation"], object}
	case data["lsm"] == "SMACK":
		rulings := map[string]ruling{"granted": granted, "denied": denied}
		return verdict{rulings[data["action"]], data["requested"], cmp.Or(object, data["object"])}
	}
	v := verdict{access: data["seperms"], object: cmp.Or(object, data["tcontext"])}
	switch {
	case data["seresult"] == "granted":
		v.ruling = granted
	case data["seresult"] != "denied":
	case data["permissive"] == "0":
		v.ruling = denied
	case data["permissive"] == "1":
		v.ruling = tolerated
	default:
		v.ruling = forbidden
	}
	return v
}

// apply gives an event its weightiest verdict. A denial is a failure even in a call that went
// on to succeed. An access that was let through leaves the call's own result.
func (v verdict) apply(e *aucoalesce.Event) {
	s := &e.Summary
	switch {
	case v.ruling == noRuling:
		summariseNotice(e)
		return
	case v.ruling == forbidden && e.Result == "success":
		v.ruling = tolerated
	case v.ruling >= forbidden:
		e.Result, e.ECS.Event.Outcome = "fail", "failure"
	case e.Result == "unknown":
		e.Result = "success"
	}
	if v.ruling == granted && strings.HasPrefix(s.Action, "violated-") {
		s.Action = "was-granted-access-to"
	}
	p, name, other := lookupsOf(e).object()
	// SELinux often gives only a file's last component, which is not relative to the working folder.
	if p != nil && name != "" && path.Base(name) == v.object {
		v.object = name
	}
	s.Object.Primary = cmp.Or(v.object, s.Object.Primary)
	if other != "" && name != s.Object.Primary {
		other = fmt.Sprintf("in %s %s %s", e.Data["syscall"], name, other)
	}
	s.Object.Secondary = phrase("", other, " ") + "(" + rulingWords[v.ruling] + phrase(": ", v.access, "") + ")"
}

// summariseNotice mends what the library takes for a violation, but is only a module's news.
func summariseNotice(e *aucoalesce.Event) {
	s := &e.Summary
	switch e.Data["apparmor"] {
	case "STATUS":
		s.Action = "changed-apparmor-policy"
		s.Object = aucoalesce.Object{Type: "policy", Primary: e.Data["name"], Secondary: phrase("(", e.Data["operation"], ")")}
		if code := e.Data["error"]; code != "" && code != "0" {
			e.Result = "fail"
		}
	case "ERROR":
		e.Result = "fail"
	}
}
