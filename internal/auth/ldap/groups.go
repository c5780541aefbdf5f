package ldap

import (
	"fmt"

	"github.com/go-ldap/ldap/v3"

	"cairn/internal/auth"
)

// inChain is Active Directory's matching rule that follows nested groups.
const inChain = "1.2.840.113556.1.4.1941"

// everyone, as the GroupDN, admits all whom the filter finds.
const everyone = "*"

func (d *Directory) role(conn *ldap.Conn, p Person) (auth.Role, error) {
	if group := d.config.AdminGroupDN; group != "" {
		if member, err := d.lists(conn, group, p); err != nil || member {
			return auth.Admin, err
		}
	}
	group := d.config.GroupDN
	switch group {
	case everyone:
		return auth.Read, nil
	case "":
		return "", notMemberOf(d.config.AdminGroupDN)
	}
	member, err := d.lists(conn, group, p)
	if err == nil && !member {
		err = notMemberOf(group)
	}
	return auth.Read, err
}

func notMemberOf(group string) error {
	return fmt.Errorf("%w %s, or the service account may not read its members", NotMember, group)
}

// lists leaves the comparison to the directory, which knows how DNs match. A
// group that is not there is a fault in the settings, and no refusal.
func (d *Directory) lists(conn *ldap.Conn, group string, p Person) (bool, error) {
	found, err := conn.Search(&ldap.SearchRequest{
		BaseDN: group, Scope: ldap.ScopeBaseObject, Filter: d.memberFilter(p),
		Attributes: []string{"1.1"}, // none
	})
	if err != nil {
		return false, fmt.Errorf("reading the group %s: %w", group, err)
	}
	return len(found.Entries) > 0, nil
}

func (d *Directory) memberFilter(p Person) string {
	dn := ldap.EscapeFilter(p.DN)
	terms := "(member=" + dn + ")(uniqueMember=" + dn + ")"
	for _, uid := range p.uids {
		terms += "(memberUid=" + ldap.EscapeFilter(uid) + ")"
	}
	if d.config.NestedGroups {
		terms += "(member:" + inChain + ":=" + dn + ")"
	}
	return "(|" + terms + ")"
}
