package event

// A BreakReason says why an epoch of the ledger ended. Package ledger has the values.
type BreakReason string

// A BreakSummary is what a person is told about a ledger break: its reason, and the positions
// that it touches.
type BreakSummary struct {
	Reason BreakReason
	// Start is the first position of the new epoch.
	Start int64
	// LastGoodEnd and PinEnd are where the database's last good checkpoint and the pinned one
	// end. Each is 0 if there was no such checkpoint.
	LastGoodEnd, PinEnd int64
	// LostFrom is where the loss begins, if it is below PinEnd. It is LastGoodEnd, unless another
	// instance has used lost positions again. MaybeEarlier says that the loss may begin before it.
	LostFrom     int64
	MaybeEarlier bool
	// Unsigned counts the rows that were found between LastGoodEnd and Start.
	Unsigned int64
}
