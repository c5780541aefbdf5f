// Package api serves the read routes, and the few that let an admin act.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"cairn/internal/auth"
	"cairn/internal/custody"
	"cairn/internal/directory"
	"cairn/internal/follow"
	"cairn/internal/frames"
	"cairn/internal/ledger"
	"cairn/internal/peer"
	"cairn/internal/query"
	"cairn/internal/readlog"
	"cairn/internal/retention"
	"cairn/internal/search"
	"cairn/internal/selfcheck"
	"cairn/internal/sink"
	"cairn/internal/store"
	"cairn/internal/watch"
	"cairn/internal/witness"
	"cairn/internal/writer"
)

// An API reads through Trail, and makes its few changes through Writer.
type API struct {
	Trail  *store.Reader
	Writer *writer.Writer
	Key    ledger.Verifier
	// Tokens returns the tokens now in force.
	Tokens func() *auth.Tokens
	// Policy returns what the configuration now in force says about senders.
	Policy    func() *watch.Policy
	Refusals  *watch.Refusals
	Feed      *follow.Feed
	Checker   *selfcheck.Checker
	Sinks     *sink.Set
	Witnesses *witness.Set
	Custody   *custody.Cache
	// Retention returns the policy now in force.
	Retention func() retention.Policy
	// Trino is nil where archived months are not searched.
	Trino search.Engine
	// Demo says that the trail holds sample data.
	Demo bool

	Sessions *auth.Sessions
	// Directory is nil where people sign in with a token.
	Directory *directory.Directory
	Reads     *readlog.Log
	Proxies   peer.Proxies
	PublicURL *url.URL
}

// A call is a request from a known caller, unless its route is public.
type call struct {
	*http.Request
	w      http.ResponseWriter
	caller auth.Caller
}

type route struct {
	pattern string
	role    auth.Role
	serve   func(*API, call) error
}

// streaming holds the routes that may outlast Timeout.
var streaming = map[string]bool{"GET /api/stream": true, "GET /api/export": true}

var routes = []route{
	{"GET /api/login", public, (*API).loginMethod},
	{"POST /api/login", public, (*API).login},
	{"POST /api/logout", public, (*API).logout},
	{"GET /api/openapi.json", public, (*API).openAPI},
	{"GET /api/me", auth.Read, (*API).me},
	{"GET /api/events", auth.Read, (*API).events},
	{"GET /api/count", auth.Read, (*API).count},
	{"GET /api/histogram", auth.Read, (*API).histogram},
	{"GET /api/top", auth.Read, (*API).top},
	{"GET /api/events/{position}/session", auth.Read, (*API).session},
	{"GET /api/events/{position}", auth.Read, (*API).event},
	{"GET /api/events/{position}/raw", auth.Read, (*API).raw},
	{"GET /api/events/{position}/proof", auth.Read, (*API).proof},
	{"GET /api/events/{position}/delivery", auth.Read, (*API).delivery},
	{"GET /api/stream", auth.Read, (*API).stream},
	{"GET /api/export", auth.Read, (*API).export},
	{"GET /api/checkpoint", auth.Read, (*API).checkpoint},
	{"GET /api/consistency", auth.Read, (*API).consistency},
	{"GET /api/key", auth.Read, (*API).key},
	{"GET /api/witnesses", auth.Read, (*API).witnesses},
	{"GET /api/integrity", auth.Read, (*API).integrity},
	{"GET /api/senders", auth.Read, (*API).senders},
	{"POST /api/senders/retire", auth.Admin, (*API).retire},
	{"POST /api/senders/reinstate", auth.Admin, (*API).reinstate},
	{"GET /api/findings", auth.Read, (*API).findings},
	{"POST /api/findings/{id}/acknowledge", auth.Admin, (*API).acknowledge},
	{"GET /api/report", auth.Read, (*API).report},
	{"GET /api/outages", auth.Read, (*API).outages},
	{"POST /api/outages/{id}/explain", auth.Admin, (*API).explainOutage},
	{"GET /api/sinks", auth.Read, (*API).sinks},
	{"POST /api/sinks/{name}/move", auth.Admin, (*API).moveSink},
	{"POST /api/sinks/{name}/summary", auth.Admin, (*API).summariseSink},
	{"GET /api/retention", auth.Read, (*API).retention},
	{"POST /api/holds", auth.Admin, (*API).placeHold},
	{"POST /api/holds/{id}/lift", auth.Admin, (*API).liftHold},
}

// Timeout is the longest that a route may work on one request.
const Timeout = time.Minute

// Routes adds the API's routes to mux.
func (a *API) Routes(mux *http.ServeMux) {
	guard := a.crossSite()
	for _, rt := range routes {
		mux.HandleFunc(rt.pattern, func(w http.ResponseWriter, r *http.Request) {
			c := call{Request: r, w: w}
			if !streaming[rt.pattern] {
				ctx, cancel := context.WithTimeout(r.Context(), Timeout)
				defer cancel()
				c.Request = r.WithContext(ctx)
			}
			var err error
			if c.caller, err = a.authorise(r, guard, rt.role); err == nil {
				err = a.serveRecorded(rt, c)
			}
			if err != nil {
				c.fail(err)
			}
		})
	}
}

// A fault is the caller's. Any other error is ours.
type fault struct {
	status  int
	message string
	// offset is the number of characters of q before a syntax error.
	offset *int
}

func (f fault) Error() string { return f.message }

func faultf(status int, format string, args ...any) error {
	return fault{status: status, message: fmt.Sprintf(format, args...)}
}

func badParameter(name string, err error) error {
	f := fault{status: http.StatusBadRequest, message: fmt.Sprintf("%s: %v", name, err)}
	if syntax, ok := errors.AsType[*query.SyntaxError](err); ok {
		f.offset = &syntax.Offset
	}
	return f
}

func (c call) fail(err error) {
	f, theirs := errors.AsType[fault](err)
	if !theirs {
		f = fault{status: http.StatusServiceUnavailable, message: c.excuse(err)}
		c.w.Header().Set("Retry-After", "5")
	}
	if f.status == http.StatusUnauthorized {
		c.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	body := map[string]any{"error": f.message}
	if f.offset != nil {
		body["offset"] = *f.offset
	}
	writeJSON(c.w, f.status, body)
}

// excuse words a fault of ours. The database's own words go to the log.
func (c call) excuse(err error) string {
	switch {
	case errors.Is(c.Context().Err(), context.Canceled):
		return "the request was cancelled"
	case c.Context().Err() != nil:
		return fmt.Sprintf("no answer within %v; narrow the query or its times", Timeout)
	}
	slog.Error("a request failed", "route", c.Pattern, "error", err)
	for _, damage := range []error{ledger.ErrNotIncluded, ledger.ErrBadTile, frames.ErrDamaged, store.ErrNoDelivery} {
		if errors.Is(err, damage) {
			return err.Error() + "; run `cairn verify`"
		}
	}
	return cmp.Or(archiveExcuse(err), "the database did not answer; try again, and see the server's log")
}

// WriteError answers with {"error":message}.
func WriteError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func (c call) json(value any) error {
	writeJSON(c.w, http.StatusOK, value)
	return nil
}

// text serves bytes so that no browser takes them for a page.
func (c call) text(body []byte) error {
	c.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = c.w.Write(body)
	return nil
}
