package watch

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/store"
)

func TestTheWorstSenderComesFirst(t *testing.T) {
	key := func(name string) event.SenderKey { return event.SenderKey{Source: "agents", Sender: name} }
	sender := func(name string, status Status, seen event.Time) Sender {
		return Sender{Sender: store.Sender{SenderKey: key(name), LastSeenAt: seen}, Status: status}
	}
	senders := []Sender{
		sender("a", Retired, 1), sender("b", Active, 9), sender("c", Active, 8), sender("d", Quiet, 5), sender("e", Quiet, 4),
		sender("f", Silent, 2), sender("g", Active, 9), sender("h", Silent, 3), sender("i", Never, 0),
	}
	AddFindings(senders, []event.Finding{
		{ID: 1, Kind: event.KindGap, SenderKey: key("g"), State: event.Open},
		{ID: 2, Kind: event.KindSilent, SenderKey: key("h"), State: event.Open},
		{ID: 3, Kind: event.KindSilent, SenderKey: key("f"), State: event.Acknowledged},
		{ID: 4, Kind: event.KindGap, SenderKey: key("c"), State: event.Resolved},
	})
	slices.SortFunc(senders, func(a, b Sender) int { return a.Place().Compare(b.Place()) })
	var got []string
	for _, s := range senders {
		got = append(got, fmt.Sprint(s.Sender.Sender, len(s.Findings)))
	}
	if got, want := strings.Join(got, " "), "h1 g1 f1 i0 e0 d0 b0 c0 a0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
