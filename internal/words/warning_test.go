package words_test

import (
	"testing"

	"cairn/internal/event"
	"cairn/internal/words"
)

func TestAWarningOfDamageNamesThePositionsAndTheNextStep(t *testing.T) {
	for want, warning := range map[string]event.Warning{
		"this leaves out the event at position 7, which is missing or damaged":                        event.EventsUnread{Count: 1, First: 7, Last: 7},
		"this leaves out events at 2 of the positions from 7 to 90, which are missing or damaged":     event.EventsUnread{Count: 2, First: 7, Last: 90},
		"this relies on the event at position 7, which is too damaged to be compared with the ledger": event.EventsUnchecked{Count: 1, First: 7, Last: 7},
		"the list of segments cannot be checked, so this answer is not to be relied on":               event.CatalogueUnchecked{},
	} {
		if got := words.Warning(warning); got != want+"; run `cairn verify`" {
			t.Errorf("got %s", got)
		}
	}
}
