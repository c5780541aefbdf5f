// Package login tells the story of a Linux login: everything that one person did on one host,
// from signing in to signing out. Of finds the login that an event belongs to, and Story lists
// that login's events.
//
// The kernel gives each login a session number, but starts again from 1 at each boot. So the
// work is to tell apart the logins that had the same number.
package login

import (
	"context"
	"errors"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
)

// A Login is one use of a session number on a Linux host. The kernel keeps the
// number and the auid across su and sudo.
type Login struct {
	Source  string `json:"source"`
	Sender  string `json:"sender"`
	Session string `json:"session"`
	AUID    string `json:"auid"`
	Actor   string `json:"actor"`
	// From and To are when its first and last event occurred.
	From event.Time `json:"from"`
	To   event.Time `json:"to"`

	// opened is the time of the LOGIN record at which the search for it began, if there is one.
	opened *event.Time
}

// Warnings names the months that the view leaves out and that may hold more of the login. Earlier
// months can be ruled out only if its LOGIN record was found.
func (l *Login) Warnings(view *search.View) []event.Warning {
	return view.Warnings(search.Request{Query: &query.Query{}, Clock: event.Occurred, From: l.opened})
}

// ErrNoLogin means that an event has no session number.
var ErrNoLogin = errors.New("the event is in no login")

// errLoginEnded stops the reading of a host's events once the login is complete.
var errLoginEnded = errors.New("the login has ended")

// loginType is the type of the LOGIN record, which the kernel writes as it gives out a number.
const loginType = "login"

// isSet reports whether an id has a value. The kernel writes -1 for none, in several spellings.
func isSet(id string) bool { return !slices.Contains([]string{"", "unset", "4294967295", "-1"}, id) }

// Of finds the login that e belongs to. It reads the host's events in order of time, from the
// earliest point at which the login can have begun.
func Of(ctx context.Context, view *search.View, e *event.Event) (Login, error) {
	empty := Login{Source: e.Source, Sender: e.Sender, Session: e.Session}
	// Logins count from 1. The kernel writes 0 in its own records as it boots.
	if !isSet(e.Session) || e.Session == "0" {
		return empty, ErrNoLogin
	}
	opened, err := empty.lastOpening(ctx, view, e.OccurredAt)
	if err != nil {
		return empty, err
	}
	empty.opened = opened
	uses := search.Request{Query: &query.Query{Root: empty.withSameNumber()}, Clock: event.Occurred, From: opened}
	firstUse, lastUse, err := search.Extent(ctx, view, uses)
	if err != nil {
		return empty, err
	}
	reboots, err := rebootDetectorAt(ctx, view, empty.onSameHost(), firstUse)
	if err != nil {
		return empty, err
	}

	current := empty
	hostEvents := search.Request{Query: &query.Query{Root: empty.onSameHost()}, Clock: event.Occurred, From: &firstUse, To: justAfter(lastUse)}
	err = visitOldestFirst(ctx, view, hostEvents, func(next *event.Event) error {
		rebooted := reboots.observe(next)
		sameNumber := next.Session == e.Session
		numberReused := sameNumber && current.isReplacedBy(next)
		followsCurrent := current.From != 0 && next.OccurredAt > current.To
		if followsCurrent && (rebooted || numberReused) {
			if current.To >= e.OccurredAt {
				return errLoginEnded
			}
			// That login ended before e, so e is in a later one.
			current = empty
		}
		if sameNumber {
			current.add(next)
		}
		return nil
	})
	if errors.Is(err, errLoginEnded) {
		return current, nil
	}
	return current, err
}

// lastOpening returns when a LOGIN record last gave out l's session number, up to and including
// a time. It returns nil if the trail has no such record.
func (l *Login) lastOpening(ctx context.Context, view *search.View, upTo event.Time) (*event.Time, error) {
	succeeded := query.Not{Node: columnIs("outcome", event.Failure)}
	openings := append(l.withSameNumber(), columnIs("type", loginType), succeeded)
	found, err := newest(ctx, view, search.Request{Query: &query.Query{Root: openings}, Clock: event.Occurred, To: justAfter(upTo)}, 1)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0].OccurredAt, nil
}

// isReplacedBy reports whether e, which has l's session number, shows that the number has been
// given out again.
func (l *Login) isReplacedBy(e *event.Event) bool {
	opensLogin := e.Type == loginType && e.Outcome != event.Failure
	anotherUser := l.AUID != "" && isSet(e.AUID) && e.AUID != l.AUID
	return opensLogin || anotherUser
}

// add extends the login to its next event.
func (l *Login) add(e *event.Event) {
	if l.From == 0 {
		l.From = e.OccurredAt
	}
	l.To = e.OccurredAt
	if l.AUID == "" && isSet(e.AUID) {
		l.AUID = e.AUID
	}
	// A name is better than a number. The actor of a LOGIN record is no use, because it is the
	// user that the process had before.
	lacksName := l.Actor == "" || l.Actor == l.AUID
	if lacksName && isSet(e.Actor) && e.Type != loginType {
		l.Actor = e.Actor
	}
}
