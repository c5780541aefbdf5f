package event

// A Fact is what a finding is about, as a typed value. Whoever notices trouble reports a Fact.
// The writer stores its evidence, and the sentence that words.Finding makes of it.
//
// The facts are in the files named fact_*.go. A new one needs a case in words.Finding.
type Fact interface {
	// Evidence returns the value that is stored as JSON with the finding. Its size is bounded.
	Evidence() any
}

// Verbatim is a Fact that already has its sentence, such as a finding read back from the store.
type Verbatim struct {
	Detail string
	// Data is the evidence.
	Data any
}

// Evidence implements Fact.
func (v Verbatim) Evidence() any { return v.Data }

// MaxLatest is the most items that a Tally lists. Each earlier item is in an earlier
// change of the finding, or can be searched for.
const MaxLatest = 20

// A Tally is the Fact of a finding that only grows: a count, and the latest items with the
// newest last. The type of the items says what was counted.
type Tally[T any] struct {
	Count  int64 `json:"count"`
	Latest []T   `json:"latest"`
}

// Add counts items.
func (t *Tally[T]) Add(items ...T) {
	t.Count += int64(len(items))
	t.Latest = append(t.Latest, items...)
	t.Latest = t.Latest[max(len(t.Latest)-MaxLatest, 0):]
}

// Newest returns the item that was added last. The tally must not be empty.
func (t Tally[T]) Newest() T { return t.Latest[len(t.Latest)-1] }

// Evidence implements Fact.
func (t Tally[T]) Evidence() any { return t }
