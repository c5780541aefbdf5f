package login

import (
	"context"
	"errors"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store"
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

	// opened is the time of the LOGIN record from which it was sought, if there is one.
	opened *event.Time
}

// Warnings names the months that may hold more of the login than its story shows. Only its
// LOGIN record rules out the months that came before.
func (l *Login) Warnings(view *search.View) []event.Warning {
	return view.Warnings(search.Request{Query: &query.Query{}, Clock: store.Occurred, From: l.opened})
}

// ErrNoLogin means that an event has no session number.
var ErrNoLogin = errors.New("the event is in no login")

// errLoginEnded stops the reading of a host's events once the login is complete.
var errLoginEnded = errors.New("the login has ended")

// eventsPerQuery keeps each query short while a long login is read.
const eventsPerQuery = 4096

// isSet knows the spellings of the kernel's -1.
func isSet(id string) bool { return !slices.Contains([]string{"", "unset", "4294967295", "-1"}, id) }

func is(column, value string) query.Node {
	return query.Column{Name: column, Pattern: query.Pattern{value}}
}

func (l *Login) host() query.And   { return query.And{is("sender", l.Sender), is("source", l.Source)} }
func (l *Login) number() query.And { return append(l.host(), is("session", l.Session)) }

// Of finds the login that e belongs to. It reads the host's events forwards,
// from where the login can have begun at the earliest.
func Of(ctx context.Context, trail search.Trail, e *event.Event) (Login, error) {
	blank := Login{Source: e.Source, Sender: e.Sender, Session: e.Session}
	// Logins count from 1. The kernel writes 0 in its own records as it boots.
	if !isSet(e.Session) || e.Session == "0" {
		return blank, ErrNoLogin
	}
	span, err := blank.reach(ctx, trail, e)
	if err != nil {
		return blank, err
	}
	var host boots
	before, err := latest(ctx, trail, store.Filter{Where: span.Where, Clock: store.Occurred, To: span.From}, recentSerials)
	if err != nil {
		return blank, err
	}
	for i := range slices.Backward(before) {
		host.begins(&before[i])
	}
	login := blank
	err = forwards(ctx, trail, span, func(next *event.Event) error {
		rebooted, member := host.begins(next), next.Session == e.Session
		if login.From != 0 && next.OccurredAt > login.To && (rebooted || member && login.endsAt(next)) {
			if login.To >= e.OccurredAt {
				return errLoginEnded
			}
			login = blank
		}
		if member {
			login.add(next)
		}
		return nil
	})
	if errors.Is(err, errLoginEnded) {
		err = nil
	}
	return login, err
}

// reach selects the host's events from the last LOGIN record of e's session number
// up to e, or else the number's first use, to its last use. It sets l.opened.
func (l *Login) reach(ctx context.Context, trail search.Trail, e *event.Event) (store.Filter, error) {
	opening := append(l.number(), is("type", "login"), query.Not{Node: is("outcome", event.Failure)})
	opened, err := latest(ctx, trail, store.Filter{Where: opening, Clock: store.Occurred, To: justAfter(e.OccurredAt)}, 1)
	if err != nil {
		return store.Filter{}, err
	}
	if len(opened) > 0 {
		l.opened = &opened[0].OccurredAt
	}
	first, last, err := trail.Extent(ctx, store.Filter{Where: l.number(), Clock: store.Occurred, From: l.opened}, false)
	return store.Filter{Where: l.host(), Clock: store.Occurred, From: &first, To: justAfter(last)}, err
}

func justAfter(t event.Time) *event.Time { return new(t + 1) }

// endsAt reports whether e, which has l's number, shows that it was given out again.
func (l *Login) endsAt(e *event.Event) bool {
	return e.Type == "login" && e.Outcome != event.Failure || l.AUID != "" && isSet(e.AUID) && e.AUID != l.AUID
}

func (l *Login) add(e *event.Event) {
	if l.To = e.OccurredAt; l.From == 0 {
		l.From = e.OccurredAt
	}
	if l.AUID == "" && isSet(e.AUID) {
		l.AUID = e.AUID
	}
	// A name is better than a number. A LOGIN record's actor is whoever came before.
	if (l.Actor == "" || l.Actor == l.AUID) && isSet(e.Actor) && e.Type != "login" {
		l.Actor = e.Actor
	}
}

func latest(ctx context.Context, trail search.Trail, f store.Filter, n int) (events []event.Event, err error) {
	err = trail.Newest(ctx, f, nil, n, func(e *event.Event) error { events = append(events, *e); return nil })
	return events, err
}

// forwards visits all that f selects, oldest first, in short queries.
func forwards(ctx context.Context, trail search.Trail, f store.Filter, visit func(*event.Event) error) error {
	var after *store.Cursor
	for n := eventsPerQuery; n == eventsPerQuery; {
		n = 0
		err := trail.Oldest(ctx, f, after, eventsPerQuery, func(e *event.Event) error {
			after, n = search.CursorAt(e), n+1
			return visit(e)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
