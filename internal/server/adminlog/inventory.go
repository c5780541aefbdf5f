package adminlog

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

// An inventory holds the tokens, or the tables of the configuration, by name. Each secret
// in it has been replaced by its mark.
type inventory map[string]config.Settings

// A marker makes the marks by which a secret is seen to have changed. A mark is a keyed hash,
// so it confirms no guess without the signing key. Marks are kept in state, and in no event.
type marker struct {
	secret []byte
	// verifier names the signing key that secret comes from.
	verifier string
}

func newMarker(key *ledger.Key) marker {
	return marker{key.Derive("marks of secret settings"), key.Verifier.String()}
}

func (m marker) inventory(outline config.Outline) inventory {
	marked := inventory{}
	for name, settings := range outline {
		marked[name] = maps.Clone(settings)
		for key, setting := range settings {
			if setting.Secret {
				mac := hmac.New(sha256.New, m.secret)
				fmt.Fprintf(mac, "%q", []string{name, key, setting.Value})
				marked[name][key] = config.Setting{Value: fmt.Sprintf("%x", mac.Sum(nil)[:16]), Secret: true}
			}
		}
	}
	return marked
}

// recorded is the state that all instances share: the inventory as the trail's events describe it.
type recorded struct {
	// MarkedBy is the verifier of the key that made the marks.
	MarkedBy string    `json:"marked_by"`
	Items    inventory `json:"items"`
}

// A difference is an item that was added, removed or changed. Where it is absent, its settings are nil.
type difference struct {
	name          string
	before, after config.Settings
}

// An update is what an instance found in its files at one moment.
type update struct {
	at   event.Time
	host string
	// previous is what the instance had in force until then, and nil at its start.
	previous, current inventory
	// first says that nothing had been recorded, so that an item which seems new may be old.
	first bool
}

// A describer turns differences into events.
type describer func(m writer.Moment, u update, differences []difference) error

// compare queues the recording of whatever in outline differs from the state at stateKey.
func (l *Log) compare(stateKey string, outline config.Outline, describe describer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	u := update{at: event.At(time.Now()), host: l.host, previous: l.inForce[stateKey], current: l.marker.inventory(outline)}
	if u.previous != nil && maps.EqualFunc(u.previous, u.current, maps.Equal) {
		return
	}
	l.inForce[stateKey] = u.current
	l.enqueue(func(ctx context.Context) error { return l.store(ctx, stateKey, u, describe) })
}

// store commits the events together with the state. A second instance with the same news,
// or a second attempt, therefore finds no difference.
func (l *Log) store(ctx context.Context, stateKey string, u update, describe describer) error {
	return l.writer.ReportAt(ctx, watch.Own, func(state source.State, m writer.Moment) []source.Report {
		r := check.Load[recorded](state, stateKey)
		u := u
		u.first = r.Items == nil
		if u.first {
			r.Items, u.previous = inventory{}, nil
		}
		if r.MarkedBy != l.marker.verifier {
			r.adoptMarks(u.current, l.marker.verifier)
		}
		differences := r.apply(u)
		if err := describe(m, u, differences); err != nil {
			// Only encoding can fail. The state stays as it was, so the next start tries again.
			slog.Error("a change of the settings could not be recorded", "error", err)
			return nil
		}
		check.Save(state, stateKey, r)
		return nil
	})
}

// adoptMarks takes each secret to be unchanged. After the signing key is replaced, old marks
// cannot be compared with new ones, and to report every secret as changed would be false.
func (r *recorded) adoptMarks(current inventory, verifier string) {
	r.MarkedBy = verifier
	for name, settings := range r.Items {
		for key, setting := range settings {
			if now := current[name][key]; setting.Secret && now.Secret {
				settings[key] = now
			}
		}
	}
}

// apply brings r up to date, and returns the differences in order of name. A running instance
// speaks only for the items that changed in its own files. Otherwise two instances whose files
// differ would undo each other's records at every reload.
func (r *recorded) apply(u update) (differences []difference) {
	names := slices.Concat(slices.Collect(maps.Keys(r.Items)), slices.Collect(maps.Keys(u.current)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		before, after := r.Items[name], u.current[name]
		untouched := u.previous != nil && maps.Equal(u.previous[name], after)
		if untouched || maps.Equal(before, after) {
			continue
		}
		differences = append(differences, difference{name, before, after})
		if after == nil {
			delete(r.Items, name)
		} else {
			r.Items[name] = after
		}
	}
	return differences
}
