package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/dustin/go-humanize"

	"cairn/internal/agent/logfile"
	"cairn/internal/event"
	"cairn/internal/source/auditd"
	"cairn/internal/source/corvo"
	"cairn/internal/sys/retry"
)

const (
	poll = 100 * time.Millisecond
	// linger gathers a trickle of events into one batch.
	linger = time.Second
	// straggle is how long a quiet log may leave an event unfinished. Cutting one in
	// two is worse than sending it late.
	straggle = 10 * time.Second
)

// readerState is saved with each batch.
type readerState struct {
	place
	Cursor logfile.Cursor `json:"cursor"`
	// Unfinished holds the lines, before the cursor, of events that are not yet whole.
	Unfinished       *auditd.Assembler `json:"unfinished"`
	Filter           string            `json:"filter"`
	HeartbeatSeconds int64             `json:"heartbeat_seconds"`
}

// A reader moves events from the log to the spool.
type reader struct {
	agent    *Agent
	state    readerState
	follower logfile.Follower
	encoder  auditd.Encoder
	filter   filter

	// elements follow state.place, and are not yet in the spool.
	elements [][]byte
	scratch  []byte
	// unsaved says that state or elements have changed since savedAt.
	unsaved           bool
	savedAt, lastLine time.Time
	full              bool
}

func (a *Agent) newReader() (*reader, error) {
	r := &reader{agent: a, encoder: auditd.Encoder{Host: a.Host, Names: new(names).lookUp}, lastLine: time.Now()}
	r.state.Unfinished = &auditd.Assembler{}
	if err := a.spool.load(&r.state); err != nil {
		return nil, err
	}
	if r.state.Stream == "" && a.SkipRotated {
		r.state.Cursor.Modified = time.Now()
	}
	r.state.HeartbeatSeconds = int64(a.Heartbeat.Seconds())
	if r.state.Host != a.Host {
		if err := a.spool.rename(&r.state, a.Host); err != nil {
			return nil, fmt.Errorf("renaming the host in the spool: %w", err)
		}
	}
	r.follower = logfile.Follower{Path: a.Log, Scratch: a.State, Cursor: r.state.Cursor}
	return r, nil
}

// run reads until ctx ends.
func (r *reader) run(ctx context.Context) error {
	defer r.follower.Close()
	r.say("agent_start", "the agent started on "+r.agent.Log)
	trouble := trouble{what: "reading the log"}
	for ctx.Err() == nil {
		r.takeFilter()
		moved, err := r.step()
		trouble.note(err)
		r.agent.blind.Store(err != nil || r.full)
		if !moved || err != nil {
			retry.Sleep(ctx, poll)
		}
	}
	r.say("agent_stop", "the agent stopped")
	return r.save()
}

func (r *reader) step() (moved bool, err error) {
	if r.unsaved && (time.Since(r.savedAt) > linger || (batch{elements: r.elements}).full()) {
		if err := r.save(); err != nil {
			return false, err
		}
	}
	if r.full {
		if err := r.checkRoom(); err != nil || r.full {
			return false, err
		}
	}
	moved, err = r.follower.Read(r)
	if moved {
		r.unsaved, r.lastLine = true, time.Now()
	} else if err == nil && !r.follower.MidLine && r.state.Unfinished.Pending() && time.Since(r.lastLine) > straggle {
		r.state.Unfinished.Flush(r.add)
		r.unsaved = true
	}
	return moved, err
}

// save spools the events and moves the cursor, in one commit.
func (r *reader) save() error {
	b, next := batch{r.state.place, r.elements}, r.state
	next.place, next.Cursor = b.end(), r.follower.Cursor
	if err := r.agent.spool.add(b, &next); err != nil {
		return fmt.Errorf("writing the spool in %s: %w", r.agent.State, err)
	}
	r.state, r.elements, r.unsaved, r.savedAt = next, nil, false, time.Now()
	if len(b.elements) > 0 {
		retry.Wake(r.agent.spooled)
	}
	return r.checkRoom()
}

func (r *reader) checkRoom() error {
	_, waiting, err := r.agent.spool.progress()
	if err != nil {
		return err
	}
	_, dead, err := r.agent.deadLetters.list()
	if errors.Is(err, fs.ErrNotExist) { // Someone has cleared the folder away.
		err = nil
	}
	// Reading resumes only with some room, or a slow server would make it flap.
	switch limit := r.agent.SpoolLimit; {
	case !r.full && waiting+dead >= limit:
		r.full = true
		r.say("agent_spool_full", "the spool is full at "+humanize.IBytes(uint64(limit))+", so reading stops until there is room")
	case r.full && waiting+dead <= limit/2:
		r.full = false
		slog.Info("the spool has room, so reading goes on")
	}
	return err
}

func (r *reader) takeFilter() {
	select {
	case r.filter = <-r.agent.filters:
	default:
		return
	}
	if was, now := cmp.Or(r.state.Filter, noFilter), r.filter.String(); now != was {
		r.say("agent_filter", fmt.Sprintf("the agent's filter changed from %s to %s", was, now))
		r.state.Filter = now
	}
}

// Line implements logfile.Handler.
func (r *reader) Line(line []byte) { r.state.Unfinished.Add(line, r.add) }

// NewFile implements logfile.Handler.
func (r *reader) NewFile() { r.state.Unfinished.NewFile() }

// Lost implements logfile.Handler.
func (r *reader) Lost(why string) { r.say(corvo.Loss, why) }

func (r *reader) add(g *auditd.Group) {
	if r.filter.keeps(g) {
		r.scratch = r.encoder.Append(r.scratch[:0], g)
		r.elements = append(r.elements, bytes.Clone(r.scratch))
	}
}

// say logs what has happened to the agent, and makes it an event that no filter drops.
func (r *reader) say(recordType, text string) {
	level := slog.LevelInfo
	if recordType == corvo.Loss || recordType == "agent_spool_full" {
		level = slog.LevelError
	}
	slog.Log(context.Background(), level, "agent", "event", recordType, "text", text)
	element, _ := json.Marshal(map[string]any{"v": 1, "id": "agent-" + rand.Text(), "host": r.agent.Host, "event": map[string]any{
		"@timestamp": event.At(time.Now()), "category": "agent", "record_type": recordType, "summary": map[string]string{"action": text},
	}})
	r.elements, r.unsaved = append(r.elements, element), true
}
