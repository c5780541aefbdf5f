package check

import (
	"slices"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
)

// A Fault is the present extent of one kind of trouble, such as the numbers that
// are missing. It follows from a checker's state, so it cannot depend on the
// order in which that state came about.
type Fault struct {
	Kind event.FindingKind
	// Where is empty if nothing is wrong.
	Where event.Ranges
	// Times, which is optional, counts evidence that adds nothing to Where.
	Times int64
	// Fact is called only if the fault has changed and is not empty, since it may read more state.
	Fact func() event.Fact
}

// ReportedKey is the state that ReportChanges reads, for a checker's Needs.
const ReportedKey = "reported"

// importPause is how long after an import's last delivery it is taken to have died.
const importPause = time.Minute

// reported is the stored record of what ReportChanges last said.
type reported struct {
	Faults      map[event.FindingKind]extent `json:"faults,omitempty"`
	ImportUntil event.Time                   `json:"import_until,omitempty"`
}

type extent struct {
	Where event.Ranges `json:"where"`
	Times int64        `json:"times,omitempty"`
}

// ReportChanges reports the faults that differ from when they were last reported. It
// must be given every kind that the checker knows, each time. While an import
// runs it reports nothing, since half a history has holes that the rest fills.
func ReportChanges(s source.State, a source.Arrival, faults ...Fault) (reports []source.Report) {
	before := Load[reported](s, ReportedKey)
	isImport := a.Via == event.ViaImport
	if isImport && len(a.Events) > 0 {
		before.ImportUntil = a.At.Add(importPause)
		Save(s, ReportedKey, before)
		return nil
	}
	// An ImportUntil that is too far ahead means that the clock has gone back, and is ignored.
	importIsRunning := a.At < before.ImportUntil && before.ImportUntil <= a.At.Add(importPause)
	if !isImport && importIsRunning {
		return nil
	}

	now := reported{Faults: map[event.FindingKind]extent{}}
	for _, f := range faults {
		was := before.Faults[f.Kind]
		if len(f.Where) == 0 {
			if len(was.Where) > 0 {
				reports = append(reports, source.Report{Kind: f.Kind, Over: true})
			}
			continue
		}
		now.Faults[f.Kind] = extent{f.Where, f.Times}
		if !slices.Equal(f.Where, was.Where) || f.Times != was.Times {
			worse := f.Times > was.Times || len(f.Where.Minus(was.Where)) > 0
			reports = append(reports, source.Report{Kind: f.Kind, Fact: f.Fact(), Worse: worse})
		}
	}
	Save(s, ReportedKey, now)
	return reports
}
