package auditd

import (
	"cmp"
	"strings"

	"github.com/elastic/go-libaudit/v2/aucoalesce"
	"github.com/elastic/go-libaudit/v2/auparse"
)

// An enrichment is a record's ENRICHED fields, beside the values that they name.
type enrichment struct {
	text string
	data map[string]string
}

const user, group = "user", "group"

type account struct{ kind, id string }

// names knows the users and groups of one event.
type names struct {
	known  map[account]string
	lookUp func(kind, id string) string
}

// kindOf says whether a field of an event holds a user's id, a group's, or neither.
func kindOf(field string, event auparse.AuditMessageType) string {
	switch {
	case strings.HasSuffix(field, "gid"):
		return group
	case strings.HasSuffix(field, "uid"):
		return user
	case field != "id":
		return ""
	case event == auparse.AUDIT_ADD_GROUP, event == auparse.AUDIT_DEL_GROUP, event == auparse.AUDIT_GRP_MGMT, event == auparse.AUDIT_GRP_CHAUTHTOK:
		return group
	}
	return user
}

func (n names) learn(e *aucoalesce.Event, records []enrichment) {
	for _, record := range records {
		for f := range fields(record.text) {
			if !strings.HasSuffix(f.name, "ID") || f.absent() || f.value == unset || strings.HasPrefix(f.value, "unknown(") {
				continue
			}
			name := lowerID(f.name)
			if a := (account{kindOf(name, e.Type), record.data[name]}); a.kind != "" && a.id != "" {
				n.known[a] = f.decoded()
			}
		}
	}
}

var idFields = map[string]string{
	"AUID": "auid", "UID": "uid", "EUID": "euid", "SUID": "suid", "FSUID": "fsuid", "OUID": "ouid",
	"GID": "gid", "EGID": "egid", "SGID": "sgid", "FSGID": "fsgid", "OGID": "ogid",
}

// lowerID spares the usual fields an allocation.
func lowerID(name string) string {
	if lower, ok := idFields[name]; ok {
		return lower
	}
	return strings.ToLower(name)
}

// of returns "" if the name is not known.
func (n names) of(kind, id string) string {
	if id == "" || id[0] < '0' || id[0] > '9' {
		return ""
	}
	name, ok := n.known[account{kind, id}]
	if !ok && n.lookUp != nil {
		name = n.lookUp(kind, id)
		n.known[account{kind, id}] = name
	}
	return name
}

func (n names) orID(kind, id string) string { return cmp.Or(n.of(kind, id), id) }

func (n names) apply(e *aucoalesce.Event) {
	for field, id := range e.User.IDs {
		if name := n.of(kindOf(field, e.Type), id); name != "" {
			if e.User.Names == nil {
				e.User.Names = make(map[string]string, len(e.User.IDs))
			}
			e.User.Names[field] = name
		}
	}
	if e.File != nil {
		e.File.Owner, e.File.Group = n.of(user, e.File.UID), n.of(group, e.File.GID)
	}
	for _, u := range []*aucoalesce.ECSEntityData{&e.ECS.User.ECSEntityData, &e.ECS.User.Effective, &e.ECS.User.Target} {
		u.Name = cmp.Or(u.Name, n.of(user, u.ID))
	}
	e.ECS.Group.Name = cmp.Or(e.ECS.Group.Name, n.of(group, e.ECS.Group.ID))
}
