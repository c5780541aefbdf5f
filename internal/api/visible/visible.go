// Package visible is the trail as one reader may see it. The routes that serve a reader of some
// sources are given a Reader and nothing else, so they cannot reach another source.
//
// Events are confined by the search.View that a Reader makes. This package confines the rest:
// findings, senders, rules, custody and the configuration's queries.
//
// A reader of some sources still learns what happened to the trail as a whole, such as damage or an
// outage. They do not get Cairn's account of it, or what an admin wrote, since either may name any
// source. Both are in Cairn's own events, so a reader who has been given that source gets them.
package visible

import (
	"context"

	"cairn/internal/api/readlog"
	"cairn/internal/auth"
	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/evidence/report"
	"cairn/internal/evidence/witness"
	"cairn/internal/ledger"
	"cairn/internal/query"
	"cairn/internal/retention"
	"cairn/internal/rule"
	"cairn/internal/search"
	"cairn/internal/search/follow"
	"cairn/internal/segment"
	"cairn/internal/sink"
	"cairn/internal/store"
	"cairn/internal/verify/selfcheck"
	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

// Whole is all that a server knows, with the settings that are in force for one request.
type Whole struct {
	Trail     *segment.Reader
	Writer    *writer.Writer
	Key       ledger.Verifier
	Refusals  *watch.Refusals
	Feed      *follow.Feed
	Checker   *selfcheck.Checker
	Sinks     *sink.Set
	Witnesses *witness.Set
	// Trino is nil where archived months are searched without it.
	Trino search.Engine

	Config    *config.Config
	Policy    *watch.Policy
	Retention retention.Policy
	Rules     *rule.Set
}

// A Reader reads for one caller, during one request.
type Reader struct {
	whole   Whole
	caller  auth.Caller
	sources query.SourceSet
}

// To returns what a caller may see of the whole.
func To(caller auth.Caller, whole Whole) *Reader {
	return &Reader{whole: whole, caller: caller, sources: caller.Sources}
}

// Scope returns what the reader may see of events.
func (r *Reader) Scope() search.Scope { return readlog.ScopeOf(r.caller) }

// View returns the events, in the database and the archive.
func (r *Reader) View(ctx context.Context) (*search.View, error) {
	return search.NewView(ctx, r.whole.Trail, r.searchOptions())
}

func (r *Reader) searchOptions() search.Options {
	return search.Options{Archive: r.whole.Retention.Files(), Engine: r.whole.Trino, Scope: r.Scope(), IngestPressed: r.whole.Writer.Pressed}
}

// Sinks lists the sinks. A reader of some sources has none, since a sink's query, its lag and its
// last error are about the whole trail.
func (r *Reader) Sinks(ctx context.Context) ([]sink.Status, error) {
	if !r.sources.All() {
		return []sink.Status{}, nil
	}
	return r.whole.Sinks.Statuses(ctx)
}

// The methods below are the same for every reader. They tell of positions, hashes and times.

// Key returns the trail's public key.
func (r *Reader) Key() ledger.Verifier { return r.whole.Key }

// Head returns the newest checkpoint.
func (r *Reader) Head(ctx context.Context) (store.Head, error) { return r.whole.Trail.Head(ctx) }

// End returns the position that the next event will have.
func (r *Reader) End(ctx context.Context) (int64, error) { return r.whole.Trail.End(ctx) }

// Epochs lists the ledger's epochs, oldest first.
func (r *Reader) Epochs(ctx context.Context) ([]store.Epoch, error) { return r.whole.Trail.Epochs(ctx) }

// Tiles reads the hashes of the epoch that begins at start.
func (r *Reader) Tiles(ctx context.Context, start int64) ledger.TileReader {
	return r.whole.Trail.Tiles(ctx, start)
}

// Unsigned lists the positions that have a row which no checkpoint covers.
func (r *Reader) Unsigned(ctx context.Context) ([]store.Range, error) {
	return r.whole.Trail.Unsigned(ctx)
}

// Began returns when the trail began.
func (r *Reader) Began(ctx context.Context) (event.Time, error) {
	return report.Began(ctx, r.whole.Trail)
}

// Witnesses says how each witness is doing.
func (r *Reader) Witnesses(ctx context.Context) ([]witness.Status, error) {
	return r.whole.Witnesses.Statuses(ctx)
}
