package event

// A LossCause is why syslog data was lost. Metrics and evidence hold these values.
type LossCause string

// The causes of loss. The last two have the values of the extents of a syslog frame that is
// not whole.
const (
	LossSpoolFull   LossCause = "spool_full"
	LossSpoolFailed LossCause = "spool_failed"
	LossInKernel    LossCause = "kernel"
	LossOnClose     LossCause = "closed"
	LossCutOff      LossCause = "cut_off"
	LossOversize    LossCause = "oversize"
)

// LossCauses lists every cause, in the order in which a finding gives them.
var LossCauses = []LossCause{LossSpoolFull, LossSpoolFailed, LossInKernel, LossOnClose, LossCutOff, LossOversize}

// A Loss counts what was lost to one cause.
type Loss struct {
	Count int64 `json:"count"`
	First Time  `json:"first_at"`
	Last  Time  `json:"last_at"`
	// Peer is that of the latest loss, where it is known.
	Peer string `json:"last_peer,omitempty"`
}

// SyslogLosses says what a syslog source has lost.
type SyslogLosses struct {
	ByCause map[LossCause]Loss
	// MaxMessage is the limit on a message, in bytes.
	MaxMessage int
	// TruncatedType is the type of the events that hold the start of a message.
	TruncatedType string
}

// Evidence implements Fact.
func (s SyslogLosses) Evidence() any { return s.ByCause }

// SyslogGap says that entries which a UniSSH server sent over syslog did not arrive.
type SyslogGap struct {
	Seqs Ranges
	// Forgotten counts more missing entries, which lie below the seq Lowest and are no longer listed.
	Forgotten, Lowest int64
}

// Count returns the number of missing entries.
func (g SyslogGap) Count() int64 { return g.Seqs.Count() + g.Forgotten }

// Evidence implements Fact.
func (g SyslogGap) Evidence() any {
	extent := g.Seqs.Extent()
	extent.Count = g.Count()
	return extent
}
