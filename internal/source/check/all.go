package check

import "cairn/internal/source"

// All is several checkers as one.
type All []source.Checker

// With adds the checkers that run for every kind to a kind's own.
func With(own source.Checker) All { return All{Unreadable{}, Undated{}, Skew{}, own} }

// Needs implements source.Checker.
func (all All) Needs(a source.Arrival) (keys []string) {
	for _, c := range all {
		keys = append(keys, c.Needs(a)...)
	}
	return keys
}

// Check implements source.Checker.
func (all All) Check(s source.State, a source.Arrival) (reports []source.Report) {
	for _, c := range all {
		reports = append(reports, c.Check(s, a)...)
	}
	return reports
}
