package words

import "fmt"

// SegmentSealed is the text of the event that records a new segment.
func SegmentSealed(first, last int64, rewritten bool) string {
	if rewritten {
		return fmt.Sprintf("the segment of positions %d to %d was written again", first, last)
	}
	return fmt.Sprintf("positions %d to %d were sealed into a segment", first, last)
}
