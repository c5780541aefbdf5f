package words

import (
	"fmt"

	"cairn/internal/event"
)

func conflicts(tally event.Tally[event.Conflict]) string {
	newest := tally.Newest()
	return fmt.Sprintf("%s the id of an earlier one with other content. The latest is id %q, at positions %d and %d.",
		Plural(tally.Count, "event reuses", "events reuse"), newest.ID, newest.First, newest.Position)
}

func unreadableRecords(tally event.Tally[event.UnreadableRecord]) string {
	return fmt.Sprintf("%s not be read. The latest is kept whole at position %d.",
		Plural(tally.Count, "delivery or record could", "deliveries or records could"), tally.Newest().Position)
}

func undatedEvents(tally event.Tally[event.UndatedEvent]) string {
	newest := tally.Newest()
	fault := "is not a time that Cairn can read"
	if newest.NoZone {
		fault = "has no time zone"
	}
	return fmt.Sprintf("%s dated by arrival. In the latest, at position %d, the field %s %s.",
		Plural(tally.Count, "event is", "events are"), newest.Position, newest.Field, fault)
}

func oversizeBodies(tally event.Tally[event.OversizeBody]) string {
	newest := tally.Newest()
	return fmt.Sprintf("%s refused and not stored. The latest, from %s with %q, was over the limit of %s.",
		Plural(tally.Count, "body was", "bodies were"), newest.Peer, newest.Token, newest.Limit)
}

func clockAhead(f event.ClockAhead) string {
	return fmt.Sprintf("Its clock is ahead of Cairn's: what arrived at %s is dated %s.", Time(f.ReceivedAt), Time(f.OccurredAt))
}

func clockCorrected(f event.ClockCorrected) string {
	return fmt.Sprintf("Its clock was ahead of Cairn's from %s to %s.", Time(f.Since), Time(f.Until))
}

func silence(f event.Silence) string {
	return fmt.Sprintf("Nothing has arrived since %s, which is longer than its silent_after of %s.", Time(f.Since), Duration(f.Threshold))
}

var silenceEndings = map[event.SilenceEnding]string{
	event.EndedByDelivery:      "it delivered again",
	event.EndedByRetirement:    "it was retired",
	event.EndedByClosing:       "its chain was closed for good",
	event.EndedByConfiguration: "its silent_after was raised",
}

func silenceEnded(f event.SilenceEnded) string {
	length := max(f.Until.Sub(f.Since), 0)
	return fmt.Sprintf("Nothing arrived for %s, from %s to %s, when %s.", Duration(length), Time(f.Since), Time(f.Until), silenceEndings[f.EndedBy])
}
