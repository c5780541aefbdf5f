package event

// A RedactionSummary says which event was redacted, by whom, when and why.
type RedactionSummary struct {
	Position int64
	From     SenderKey
	By       string
	Reason   string
	At       Time
}

// An UnappliedRedaction is a redaction in a later copy of a trail that could not be repeated
// in a trail that was restored from a backup.
type UnappliedRedaction struct {
	Position int64
	// Refusal is set if the event is in this trail, but may not be redacted at present.
	// Otherwise the event is absent, and would not be recognised if it were sent again.
	Refusal error
	// MissingKeyFile is set if the later trail has a file of that name which would let this
	// trail recognise the event.
	MissingKeyFile string
}
