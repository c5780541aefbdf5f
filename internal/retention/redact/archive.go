package redact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/sys/retry"
	"cairn/internal/verify"
	"cairn/internal/words"
)

// ErrOldFiles means that no query can find what was erased, but the archive still has the files
// that held it.
var ErrOldFiles = errors.New("the events are redacted, but the archive's old files still hold their text")

// Unfinished reports whether err says that the events are redacted, and that files still hold them.
func Unfinished(err error) bool {
	return errors.Is(err, store.ErrUnscrubbed) || errors.Is(err, ErrOldFiles)
}

// lockPatience is how long a job waits for a month to be archived, dropped or restored.
const lockPatience = 30 * time.Second

// withArchiveLocked runs work while no other process changes the archive. That one would take a
// new file for a leftover, and remove it before it was recorded.
func (j *job) withArchiveLocked(work func() error) error {
	if j.Archive == nil {
		return work()
	}
	waiting, cancel := context.WithTimeout(j.ctx, lockPatience)
	defer cancel()
	return retry.Every(500*time.Millisecond).Do(waiting, func() error {
		err := j.Writer.Store.WithRetentionLock(j.ctx, func() error {
			if err := j.reloadIfChanged(); err != nil {
				return err
			}
			return work()
		})
		if errors.Is(err, store.ErrBusy) {
			return err
		}
		return retry.Final(err)
	})
}

// rewriteFiles stores a new file for each one in the archive that the edits reach.
func (j *job) rewriteFiles(e edits) (files []custody.File, err error) {
	if j.Archive == nil {
		return nil, nil
	}
	for _, m := range j.state.Removed {
		for _, old := range m.Files {
			if !slices.ContainsFunc(e.rewrites, func(rw rewrite) bool { return old.First <= rw.Position && rw.Position <= old.Last }) {
				continue
			}
			// A restored month is read from the database, which has every earlier redaction.
			file, err := j.Archive.Rewrite(j.ctx, old, edited{j.placeOf(old.First), e}, j.checkFile(old, e.pending))
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

var errNotAsSigned = errors.New("its events are not the ones signed")

// checkFile returns the check that a file's events are the signed ones, as the pending redactions leave them.
func (j *job) checkFile(f custody.File, pending []custody.Redaction) func(store.EventSource) error {
	return func(events store.EventSource) error {
		report, err := verify.Range(j.ctx, j.verifyOptions(pending), events, f.First, f.Last+1)
		if err == nil && !report.OK() {
			return fmt.Errorf("%w (%s); run `cairn verify`", errNotAsSigned, words.Failure(report.Failures()[0]))
		}
		return err
	}
}

// noteStaleFiles marks the targets that were erased from a restored month without its archive.
// Their files still hold them.
func (j *job) noteStaleFiles(targets []*target) error {
	if j.Archive == nil {
		return nil
	}
	byFile := map[*custody.File][]int64{}
	byPosition := map[int64]*target{}
	for _, t := range targets {
		m := t.result.Removed
		if t.needsErasing || m == nil || m.Absent() {
			continue
		}
		byPosition[t.Position] = t
		for i := range m.Files {
			if f := &m.Files[i]; f.First <= t.Position && t.Position <= f.Last {
				byFile[f] = append(byFile[f], t.Position)
			}
		}
	}
	for f, positions := range byFile {
		err := j.Archive.Open([]custody.File{*f})[0].EachAt(j.ctx, positions, func(e *event.Event) error {
			byPosition[e.Position].needsErasing = !e.IsRedacted()
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// removeOldFiles removes the replaced files of each month that holds one of the deliveries.
func (j *job) removeOldFiles(deliveries []int64) error {
	if j.Archive == nil {
		return nil
	}
	var errs []error
	for _, m := range j.state.Removed {
		if m.Files == nil || !slices.ContainsFunc(deliveries, m.Contains) {
			continue
		}
		if err := j.Archive.RemoveReplaced(j.ctx, j.Writer.Key.Trail(), m, search.CheckOf(j.Trail)); err != nil {
			errs = append(errs, fmt.Errorf("%w: %s: %w", ErrOldFiles, m.Month, err))
		}
	}
	return errors.Join(errs...)
}
