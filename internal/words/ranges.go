package words

import (
	"fmt"
	"strings"

	"cairn/internal/event"
)

// Ranges words a set of numbers: "7, 21 to 40". Of many runs it names the first few and the last.
func Ranges(set event.Ranges) string {
	const named = 8
	var parts []string
	for _, run := range set {
		if run[0] == run[1] {
			parts = append(parts, fmt.Sprint(run[0]))
		} else {
			parts = append(parts, fmt.Sprintf("%d to %d", run[0], run[1]))
		}
	}
	if len(parts) > named+2 {
		last := parts[len(parts)-1]
		skipped := len(parts) - named - 1
		parts = append(parts[:named], fmt.Sprintf("%d more ranges", skipped), last)
	}
	return strings.Join(parts, ", ")
}
