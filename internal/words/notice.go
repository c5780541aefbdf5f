package words

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"cairn/internal/event"
)

// A Notice is the wording of one item in a chat message or an email.
type Notice struct{ Headline, Detail, Advice string }

// CommitsFailing is the alarm that a server cannot store events.
func CommitsFailing(trouble event.CommitTrouble) Notice {
	return Notice{
		Headline: "Events cannot be stored",
		Detail:   "Commits have been failing since " + Time(trouble.Began) + ". " + whereToLook(trouble.Store),
		Advice: "The server's log has the cause. Senders that retry lose nothing, but those that do not are losing events. " +
			"No other alert can go out until this is mended.",
	}
}

// CommitsRecovered ends that alarm. It can be read alone, since a sink that was down may have
// missed the alarm.
func CommitsRecovered(trouble event.CommitTrouble) Notice {
	return Notice{
		Headline: "Events are being stored again",
		Detail:   "Commits failed from " + Time(trouble.Began) + " to " + Time(trouble.LastFailed) + ".",
		Advice:   "Have senders that do not retry, such as GitHub, send that time again.",
	}
}

func whereToLook(store event.StoreCondition) string {
	if store.OnPostgres {
		return "Check that PostgreSQL is running, can be reached and has room."
	}
	if store.DiskSize == 0 {
		return "Check the data folder's disk."
	}
	free, size := humanize.IBytes(uint64(store.DiskFree)), humanize.IBytes(uint64(store.DiskSize))
	return fmt.Sprintf("The data folder's disk has %s free of %s.", free, size)
}

// FindingHeadline says what happened to a finding, as in "Clock skew finding opened".
func FindingHeadline(kind event.FindingKind, change string) string {
	name := strings.ReplaceAll(string(kind), "_", " ")
	initial := min(len(name), 1)
	return strings.ToUpper(name[:initial]) + name[initial:] + " finding " + change
}
