package auditd

import "github.com/elastic/go-libaudit/v2/aucoalesce"

// These write the structs that nearly every event has, exactly as encoding/json would.

func (w *writer) summary(s *aucoalesce.Summary) {
	w.open("summary", '{')
	w.open("actor", '{')
	w.field("primary", s.Actor.Primary)
	w.field("secondary", s.Actor.Secondary)
	w.close('}')
	w.field("action", s.Action)
	w.open("object", '{')
	w.field("type", s.Object.Type)
	w.field("primary", s.Object.Primary)
	w.field("secondary", s.Object.Secondary)
	w.close('}')
	w.field("how", s.How)
	w.close('}')
}

func (w *writer) process(p *aucoalesce.Process) {
	w.open("process", '{')
	w.field("pid", p.PID)
	w.field("ppid", p.PPID)
	w.field("title", p.Title)
	w.field("name", p.Name)
	w.field("exe", p.Exe)
	w.field("cwd", p.CWD)
	w.list("args", p.Args)
	w.close('}')
}

func (w *writer) file(f *aucoalesce.File) {
	w.open("file", '{')
	w.field("path", f.Path)
	w.field("device", f.Device)
	w.field("inode", f.Inode)
	w.field("mode", f.Mode)
	w.field("uid", f.UID)
	w.field("gid", f.GID)
	w.field("owner", f.Owner)
	w.field("group", f.Group)
	if len(f.SELinux) > 0 {
		w.value("selinux", f.SELinux)
	}
	w.close('}')
}

func (w *writer) ecs(e *aucoalesce.ECSFields) {
	w.open("ecs", '{')
	w.open("event", '{')
	w.field("kind", e.Event.Kind)
	w.list("category", e.Event.Category)
	w.list("type", e.Event.Type)
	w.field("outcome", e.Event.Outcome)
	w.close('}')
	w.open("user", '{')
	w.field("name", e.User.Name)
	w.field("id", e.User.ID)
	w.entity("effective", e.User.Effective)
	w.entity("target", e.User.Target)
	w.entity("changes", e.User.Changes)
	w.close('}')
	w.entity("group", e.Group)
	w.close('}')
}

func (w *writer) entity(name string, e aucoalesce.ECSEntityData) {
	w.open(name, '{')
	w.field("name", e.Name)
	w.field("id", e.ID)
	w.close('}')
}
