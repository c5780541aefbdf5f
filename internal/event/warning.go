package event

// A Warning says how an answer may fall short of what was asked. words.Warning turns it into a
// sentence. Every Warning can be compared with ==.
type Warning interface{ isWarning() }

// MonthsLeftOut warns that an answer lacks the events that arrived in some months.
type MonthsLeftOut struct {
	// Count is the number of months. They lie from First to Last, and need not be consecutive.
	Count       int
	First, Last Month
	Reason      LeftOutReason
}

// A LeftOutReason says why an answer lacks a month.
type LeftOutReason int

// The reasons for leaving out a month.
const (
	// LeftOutArchived means that the month is in the archive, which this server is not configured to read.
	LeftOutArchived LeftOutReason = iota + 1
	// LeftOutDropped means that retention dropped the month.
	LeftOutDropped
	// LeftOutOfTail means that the month has left the database, which is all that a tail reads.
	LeftOutOfTail
)

// SourcesLeftOut warns that an answer lacks events of some sources, which retention has dropped
// from months that are otherwise kept.
type SourcesLeftOut struct {
	// Sources holds their names with spaces between them, so that warnings can be compared.
	Sources string
	// Count is the number of months. They lie from First to Last, and need not be consecutive.
	Count       int
	First, Last Month
}

// UnknownSizes warns that the sources of an archived month could not be counted.
type UnknownSizes struct{ Month Month }

// EventsUnread warns that an answer lacks events that are missing or damaged.
type EventsUnread struct {
	// Count is the number of positions. They lie from First to Last, and need not be consecutive.
	Count, First, Last int64
}

// EventsUnchecked warns that an answer rests on events that damage keeps from being compared with the ledger.
type EventsUnchecked EventsUnread

// CatalogueUnchecked warns that the list of segments could not be checked against its signed index.
type CatalogueUnchecked struct{}

// UnknownSource warns that a source: term matches no source.
type UnknownSource struct {
	Term string
	// OnlyConfigured is set if the trail's senders could not be read, so that the term was
	// compared with the configured sources alone.
	OnlyConfigured bool
	// OnlySeen is set if the term was compared only with the sources that the reader may see.
	OnlySeen bool
}

// RulesShared warns a reader of some sources that rules which read more are shown only in part.
type RulesShared struct{}

// KindUnknown warns that is: cannot ask a source's kind, because the source has left the configuration.
type KindUnknown struct{ Source string }

// WordOnlyInBytes warns that a search found nothing, although an event has one of its words
// outside the text column.
type WordOnlyInBytes struct{ Word string }

// QueriesWithheld warns that a search of bytes does not look inside other readers' queries.
type QueriesWithheld struct{}

// NotAsSigned warns that a stored event does not match its leaf in the ledger.
type NotAsSigned struct{}

// DroppedBeforeHold warns that a new legal hold covers a month that is already gone.
type DroppedBeforeHold struct {
	Month Month
	// Source is set if only that source was dropped.
	Source string
}

func (SourcesLeftOut) isWarning()     {}
func (UnknownSizes) isWarning()       {}
func (MonthsLeftOut) isWarning()      {}
func (EventsUnread) isWarning()       {}
func (EventsUnchecked) isWarning()    {}
func (CatalogueUnchecked) isWarning() {}
func (RulesShared) isWarning()        {}
func (KindUnknown) isWarning()        {}
func (UnknownSource) isWarning()      {}
func (WordOnlyInBytes) isWarning()    {}
func (QueriesWithheld) isWarning()    {}
func (NotAsSigned) isWarning()        {}
func (DroppedBeforeHold) isWarning()  {}
