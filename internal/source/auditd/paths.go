package auditd

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/elastic/go-libaudit/v2/aucoalesce"
	"github.com/elastic/go-libaudit/v2/auparse"
)

// workingFolder stands in for the descriptor of a call that takes none.
const workingFolder = "cwd"

// descriptors says, for each path that a call looks up, which argument holds the folder
// that it starts from. A call that is not here never has its paths joined to anything.
var descriptors = func() map[string][]string {
	all := map[string][]string{
		"rename": {workingFolder, workingFolder}, "renameat": {"a0", "a2"}, "renameat2": {"a0", "a2"},
		"link": {workingFolder, workingFolder}, "linkat": {"a0", "a2"},
		"symlink": {workingFolder}, "symlinkat": {"a1"}, "move_mount": {"a0", "a2"},
	}
	for call := range strings.FieldsSeq(`open creat execve uselib access stat lstat oldstat oldlstat statfs readlink truncate
		chmod chown lchown utime utimes mkdir rmdir unlink mknod chdir chroot pivot_root mount umount umount2 swapon swapoff
		acct quotactl inotify_add_watch setxattr lsetxattr getxattr lgetxattr listxattr llistxattr removexattr lremovexattr`) {
		all[call] = []string{workingFolder}
	}
	for call := range strings.FieldsSeq(`openat openat2 execveat faccessat faccessat2 fstatat newfstatat statx readlinkat
		fchmodat fchmodat2 fchownat futimesat utimensat mkdirat unlinkat mknodat name_to_handle_at open_tree open_tree_attr
		fspick mount_setattr setxattrat getxattrat listxattrat removexattrat file_getattr file_setattr`) {
		all[call] = []string{"a0"}
	}
	return all
}()

// atWorkingFolder is AT_FDCWD. It is a C int, so a register's upper half means nothing.
const atWorkingFolder = 0xffffff9c

// A pathRecord holds the fields of a PATH record.
type pathRecord map[string]string

// role is PARENT, NORMAL, CREATE, DELETE or UNKNOWN. Red Hat's 3.10 kernels call it objtype.
func (p pathRecord) role() string { return cmp.Or(p["nametype"], p["objtype"]) }

// lookups are the paths of one system call.
type lookups struct {
	*aucoalesce.Event
	// folders is the call's entry in descriptors.
	folders []string
}

func lookupsOf(e *aucoalesce.Event) lookups {
	return lookups{e, descriptors[withoutWidth(e.Data["syscall"])]}
}

// first returns the first record that has a name and one of the roles, or nil.
func (l lookups) first(roles ...string) pathRecord {
	for _, p := range l.Paths {
		if p["name"] != "" && slices.Contains(roles, pathRecord(p).role()) {
			return p
		}
	}
	return nil
}

// fromWorkingFolder reports whether every one of the arguments means the working folder.
func (l lookups) fromWorkingFolder(arguments []string) bool {
	for _, argument := range arguments {
		if argument == workingFolder {
			continue
		}
		if register, _ := strconv.ParseUint(l.Data[argument], 16, 64); uint32(register) != atWorkingFolder {
			return false
		}
	}
	return len(arguments) > 0
}

// resolve returns the name in p, joined to the working folder if it surely starts there.
// arguments are those that may hold its folder.
func (l lookups) resolve(p pathRecord, arguments []string) string {
	name, cwd := p["name"], l.Process.CWD
	switch {
	case name == "":
		return ""
	case l.fromWorkingFolder(arguments):
		return join(cwd, name)
	case p.role() == "PARENT" && len(arguments) > 0 && path.Clean(name) == cwd:
		// The kernel gives the working folder as the parent of a bare name, whatever folder it is really in.
		return ""
	}
	return name
}

// join puts a relative name below cwd. The kernel writes cwd with no symbolic link in it, so
// a leading ".." is safe to resolve. A later one may follow a link, and stays.
func join(cwd, name string) string {
	if path.IsAbs(name) || !path.IsAbs(cwd) {
		return name
	}
	var below []string
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case part == "" || part == ".":
		case part == ".." && len(below) == 0:
			cwd = path.Dir(cwd)
		default:
			below = append(below, part)
		}
	}
	return cmp.Or(strings.TrimSuffix(cwd, "/")+phrase("/", strings.Join(below, "/"), ""), "/")
}

// object returns the record of the file that a call is about, with that file's path. For a
// call with two paths, other words the second, as in "to /etc/passwd".
func (l lookups) object() (p pathRecord, name, other string) {
	switch l.Data["syscall"] {
	case "rename", "renameat", "renameat2":
		return l.pair("DELETE")
	case "link", "linkat":
		return l.pair("NORMAL")
	case "symlink", "symlinkat":
		// What a link points to is only text, which the kernel never looks up.
		p = l.first("CREATE")
		if p == nil {
			p = l.first("PARENT")
		}
		return p, l.resolve(p, l.folders), phrase("to ", l.first("UNKNOWN")["name"], "")
	}
	p = l.only()
	return p, l.resolve(p, l.folders), ""
}

// only returns the record of a call with one path. The library's choice stands unless it is
// a parent folder and the file has a record too.
func (l lookups) only() pathRecord {
	for _, p := range l.Paths {
		if l.File != nil && p["name"] != "" && p["name"] == l.File.Path && p["inode"] == l.File.Inode && pathRecord(p).role() != "PARENT" {
			return p
		}
	}
	for _, roles := range [][]string{{"NORMAL", "CREATE", "DELETE", ""}, {"UNKNOWN"}, {"PARENT"}} {
		if p := l.first(roles...); p != nil {
			return p
		}
	}
	return nil
}

// pair is object for a call that gives a file, whose record has sourceRole, a new name.
func (l lookups) pair(sourceRole string) (p pathRecord, name, other string) {
	p = l.first(sourceRole)
	if p != nil {
		name = l.resolve(p, l.folders[:1])
	} else {
		p = l.only()
		name = l.resolve(p, l.folders)
	}
	if created := l.first("CREATE"); created != nil {
		return p, name, "to " + l.resolve(created, l.folders[1:])
	}
	// A call that failed created nothing. It may have got as far as the file that it would replace.
	for _, record := range l.Paths {
		switch second := pathRecord(record); {
		case second["name"] == "" || second["item"] == p["item"] || second.role() == "PARENT":
		case second.role() == "DELETE":
			return p, name, "to " + l.resolve(second, l.folders[1:])
		case second["name"] != p["name"]:
			return p, name, "and " + l.resolve(second, l.folders)
		}
	}
	return p, name, ""
}

// fileTypes is keyed by the type bits of a mode, which the library misreads.
var fileTypes = map[uint64]string{
	0o01: "named-pipe", 0o02: "character-device", 0o04: "directory", 0o06: "block-device", 0o10: "file", 0o12: "symlink", 0o14: "socket",
}

// summariseFile makes the file that a call names the object of its event.
func summariseFile(e *aucoalesce.Event) {
	chooseFile(e)
	if e.File == nil {
		return
	}
	for _, p := range e.Paths {
		if mode, err := strconv.ParseUint(p["mode"], 8, 16); err == nil && p["inode"] == e.File.Inode {
			e.File.Mode = fmt.Sprintf("%04o", mode&0o7777)
			e.Summary.Object.Type = cmp.Or(fileTypes[mode>>12], e.Summary.Object.Type)
		}
	}
}

// chooseFile leaves the library's choice where no record has a name, as for a call on a descriptor.
func chooseFile(e *aucoalesce.Event) {
	p, name, other := lookupsOf(e).object()
	if p == nil && other == "" {
		return
	}
	object := &e.Summary.Object
	chosenByLibrary := e.File != nil && object.Primary == e.File.Path
	if object.Primary != "" && !chosenByLibrary {
		// The event is about something else, such as the watch that a rename has moved.
		if other != "" && e.Type != auparse.AUDIT_SYSCALL {
			object.Secondary = strings.TrimSpace(fmt.Sprintf("%s (%s %s %s)", object.Secondary, e.Data["syscall"], name, other))
		}
		return
	}
	object.Primary, object.Secondary = name, cmp.Or(other, object.Secondary)
	e.File = &aucoalesce.File{Path: p["name"], Device: p["rdev"], Inode: p["inode"], UID: p["ouid"], GID: p["ogid"]}
	for _, part := range labelParts["obj"] {
		if value, ok := p[part]; ok {
			if e.File.SELinux == nil {
				e.File.SELinux = map[string]string{}
			}
			e.File.SELinux[strings.TrimPrefix(part, "obj_")] = value
		}
	}
}
