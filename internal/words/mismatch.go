package words

import (
	"fmt"

	"cairn/internal/event"
)

// Mismatch returns a clause, with no capital and no full stop, about a row of a side table.
func Mismatch(m event.Mismatch) string {
	if m == event.LostIndex {
		return "the signed index of the tables is absent or damaged, so some or all of their rows cannot be checked"
	}
	return fmt.Sprintf("the row %q of the table %s was %s outside Cairn", m.Row, m.Table, m.How)
}
