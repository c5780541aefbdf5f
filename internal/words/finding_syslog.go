package words

import (
	"fmt"
	"strings"

	"cairn/internal/event"
)

func syslogLosses(f event.SyslogLosses) string {
	var sentences []string
	for _, cause := range event.LossCauses {
		if loss := f.ByCause[cause]; loss.Count > 0 {
			sentences = append(sentences, fmt.Sprintf("By %s, %s.", Time(loss.Last), lostTo(cause, f)))
		}
	}
	return strings.Join(sentences, " ")
}

// lostTo says what was lost to one cause, and what to do about it.
func lostTo(cause event.LossCause, f event.SyslogLosses) string {
	count := f.ByCause[cause].Count
	messages := Plural(count, "message was", "messages were")
	switch cause {
	case event.LossSpoolFull:
		return messages + " dropped because the spool was full; raise spool_size"
	case event.LossSpoolFailed:
		return messages + " dropped because the spool could not be written; check the data folder's disk"
	case event.LossInKernel:
		return Plural(count, "datagram was", "datagrams were") + " dropped by the kernel; raise net.core.rmem_max, or send over TCP"
	case event.LossOnClose:
		return Plural(count, "socket was", "sockets were") + " closed while in use, at max_connections or at a stop, with whatever was on its way"
	case event.LossCutOff:
		return messages + " cut off by a broken connection; search for type:" + f.TruncatedType
	case event.LossOversize:
		return fmt.Sprintf("%s over the limit of %d MiB; search for type:%s", messages, f.MaxMessage>>20, f.TruncatedType)
	}
	return messages + " lost"
}

func syslogGap(f event.SyslogGap) string {
	var where []string
	if f.Forgotten > 0 {
		where = append(where, fmt.Sprintf("%d below seq %d", f.Forgotten, f.Lowest))
	}
	if len(f.Seqs) > 0 {
		where = append(where, "seq "+Ranges(f.Seqs))
	}
	return fmt.Sprintf("%s: %s. UniSSH sends its whole log again if its syslog row in audit_sink_cursor is deleted while it is stopped.",
		Plural(f.Count(), "entry is missing", "entries are missing"), strings.Join(where, ", and "))
}

// SyslogStanding says in a phrase which of a UniSSH server's seqs have been counted over syslog.
func SyslogStanding(from, to, missing int64) string {
	return fmt.Sprintf("counted from seq %d to %d: %d missing; syslog carries no hashes", from, to, missing)
}
