package auditd

import (
	"cmp"
	"sync"
	"time"

	"github.com/elastic/go-libaudit/v2/aucoalesce"
	"github.com/elastic/go-libaudit/v2/auparse"
)

const emptyRecord = "audit(0.0:0): "

// A message carries our reading of a record into the library's normalisation.
// The library's own parser is slow and loses fields, so it is given an empty
// record, and the map that it keeps as the result is filled afterwards.
type message struct {
	*auparse.AuditMessage
	data map[string]string
}

// A decoder holds what is reused from one event to the next.
type decoder struct {
	messages []message
	used     int
	// enriched has the text of each record's ENRICHED fields.
	enriched []enrichment
	orders   map[shape][]string
}

var decoders = sync.Pool{New: func() any { return &decoder{orders: map[shape][]string{}} }}

// release ends the life of the last event decoded, which shares d's maps.
func (d *decoder) release() {
	if d.used <= 64 { // A rare giant is not worth its memory.
		clear(d.enriched)
		d.used, d.enriched = 0, d.enriched[:0]
		decoders.Put(d)
	}
}

func (d *decoder) message(kind auparse.AuditMessageType) message {
	if d.used == len(d.messages) {
		// Neither can fail on this text.
		m, _ := auparse.Parse(auparse.AUDIT_USER, emptyRecord)
		data, _ := m.Data()
		d.messages = append(d.messages, message{m, data})
	}
	m := d.messages[d.used]
	d.used++
	clear(m.data)
	m.RecordType = kind
	return m
}

// decode returns the event, and the header of the record that it is about: the
// one that came before its SYSCALL, such as LOGIN or AVC, else the SYSCALL. It
// also returns the weightiest verdict among the records.
func (d *decoder) decode(g *Group) (*aucoalesce.Event, header, verdict) {
	var (
		lead          header
		main, syscall message
		cmd           command
		keys          []string
		machine       arch
		weightiest    verdict
	)
	// The library wants the record that the event is about, then the SYSCALL.
	list := make([]*auparse.AuditMessage, 2, len(g.Lines)+2)
	for i, line := range g.Lines {
		h, _ := parseHeader(line)
		kind := h.kind()
		if i == 0 {
			lead = h
		}
		body, enriched := cutEnriched(string(beforeHole(line)[h.body:]))
		if kind == auparse.AUDIT_EXECVE {
			cmd.add(body)
			continue
		}
		m := d.message(kind)
		machine = readValues(m.data, kind, body, machine)
		if kind == auparse.AUDIT_SYSCALL && decimal([]byte(m.data["syscall"]), 10) >= 0 {
			m.data["syscall"] = cmp.Or(enrichedCall(enriched), m.data["syscall"])
		}
		if v := readVerdict(&h, kind, m.data); v.ruling > weightiest.ruling {
			weightiest = v
		}
		if key, ok := m.data["key"]; ok {
			keys = appendKeys(keys, key)
			delete(m.data, "key")
		}
		if enriched != "" {
			d.enriched = append(d.enriched, enrichment{enriched, m.data})
		}
		if main.data == nil && !isDetail(kind) {
			lead, main = h, m
		}
		if kind == auparse.AUDIT_SYSCALL && syscall.data == nil {
			syscall = m
		} else if m.AuditMessage != main.AuditMessage {
			list = append(list, m.AuditMessage)
		}
	}
	list[0], list[1] = d.opening(lead.kind(), main, syscall)
	e := coalesce(list, syscall.data)
	e.Timestamp, e.Sequence, e.Tags, e.Process.Args = time.UnixMilli(lead.millis).UTC(), lead.serial, keys, cmd.finish()
	if cmd.argc != "" {
		e.Data["argc"] = cmd.argc
	}
	return e, lead, weightiest
}

// coalesce has the library join the records. It is shown a newer system call under the name
// of an older one that does the same. syscall holds the SYSCALL's fields, if there is one.
func coalesce(list []*auparse.AuditMessage, syscall map[string]string) *aucoalesce.Event {
	call, familiar := syscall["syscall"], familiarCall(syscall)
	if familiar != call {
		syscall["syscall"] = familiar
	}
	// It fails only for want of a SYSCALL, which opening makes up.
	e, _ := aucoalesce.CoalesceMessages(list)
	if familiar != call {
		e.Data["syscall"] = call
		if e.Summary.How == familiar {
			e.Summary.How = call
		}
	}
	return e
}

// opening returns an empty record that gives the event its type, and one that
// passes for its SYSCALL and holds the fields of both main and syscall. Either
// of those may be missing.
func (d *decoder) opening(kind auparse.AuditMessageType, main, syscall message) (first, second *auparse.AuditMessage) {
	both := syscall
	if both.data == nil {
		both = d.message(auparse.AUDIT_SYSCALL)
	}
	if main.AuditMessage != both.AuditMessage {
		for name, value := range main.data {
			both.data[name] = cmp.Or(both.data[name], value)
		}
		// A change can be refused in a system call that succeeds.
		if own := main.data["result"]; own != "" {
			both.data["result"] = own
		}
	}
	if kind == auparse.AUDIT_SYSCALL {
		return both.AuditMessage, d.message(auparse.AUDIT_CWD).AuditMessage
	}
	return d.message(kind).AuditMessage, both.AuditMessage
}
