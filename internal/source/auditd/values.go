package auditd

import (
	"cmp"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/elastic/go-libaudit/v2/auparse"
)

// unset stands for the id of no user or session.
const unset = "unset"

var (
	selinuxVerdict = regexp.MustCompile(`avc:\s+(\w+)\s+\{([^}]*)\}`)
	// Kernels before 3.14 write "old auid=1 new auid=2".
	oldLogin = strings.NewReplacer(" old auid=", " old-auid=", " old ses=", " old-ses=")
)

// readValues fills data with a record's fields, named and spelt as the library's
// own parser has them. A name's first value stands, so that nothing in a
// program's message replaces what the kernel wrote before it.
//
// It takes the architecture that the event's records have named so far, and returns it.
func readValues(data map[string]string, kind auparse.AuditMessageType, body string, machine arch) arch {
	switch kind {
	case auparse.AUDIT_LOGIN:
		body = oldLogin.Replace(body)
	case auparse.AUDIT_AVC, auparse.AUDIT_USER_AVC:
		if m := selinuxVerdict.FindStringSubmatch(body); m != nil {
			data["seresult"], data["seperms"] = m[1], strings.Join(strings.Fields(m[2]), ",")
		}
	}
	for f := range fields(body) {
		if f.absent() {
			continue
		}
		name, value := f.name, f.value
		switch name {
		case "auid", "old-auid", "ses", "old-ses":
			if value == "4294967295" || value == "-1" {
				value = unset
			}
		case "success", "res":
			name, value = "result", result(value)
		case "exit":
			value = errno(value)
		case "arch":
			if n, err := strconv.ParseUint(value, 16, 32); err == nil {
				machine = arch(n)
				value = machine.name()
			}
		case "syscall":
			if n, err := strconv.Atoi(value); err == nil {
				value = cmp.Or(machine.call(n), value)
			}
		case "subj", "obj":
			addLabel(data, name, value)
			continue
		case "saddr":
			if kind == auparse.AUDIT_SOCKADDR && addSocketAddress(data, value, machine) {
				continue
			}
		case "proctitle", "cmd":
			value = strings.ReplaceAll(strings.TrimRight(f.decoded(), "\x00"), "\x00", " ")
		case "acct", "comm", "cwd", "data", "dir", "exe", "file", "grp", "key", "name", "new_group", "ocomm", "path", "peer", "profile", "root_dir", "vm", "watch":
			value = f.decoded()
		}
		if _, taken := data[name]; !taken {
			data[name] = value
		}
	}
	return machine
}

func result(value string) string {
	value = strings.ToLower(value)
	if value == "yes" || value == "1" || strings.HasPrefix(value, "suc") {
		return "success"
	}
	return "fail"
}

func errno(exit string) string {
	if n, err := strconv.Atoi(exit); err == nil && n < 0 && auparse.AuditErrnoToName[-n] != "" {
		return auparse.AuditErrnoToName[-n]
	}
	return exit
}

var labelParts = map[string][]string{
	"subj": {"subj_user", "subj_role", "subj_domain", "subj_level", "subj_category"},
	"obj":  {"obj_user", "obj_role", "obj_domain", "obj_level", "obj_category"},
}

// addLabel splits an SELinux context.
func addLabel(data map[string]string, of, label string) {
	names := labelParts[of]
	if data[names[0]] == "" {
		for i, part := range strings.SplitN(label, ":", len(names)) {
			data[names[i]] = part
		}
	}
}

// addSocketAddress decodes a struct sockaddr, given in hex, and reports whether it could. Its
// first two bytes are the family, in the host's byte order. The library takes that to be
// little-endian, and exports its decoder only for a whole record.
func addSocketAddress(data map[string]string, address string, machine arch) bool {
	littleEndian := address
	if machine.bigEndian() && len(address) >= 4 {
		littleEndian = address[2:4] + address[:2] + address[4:]
	}
	m, err := auparse.Parse(auparse.AUDIT_SOCKADDR, emptyRecord+"saddr="+littleEndian)
	if err != nil {
		return false
	}
	decoded, err := m.Data()
	maps.Copy(data, decoded)
	if data["saddr"] != "" {
		data["saddr"] = address
	}
	return err == nil
}
