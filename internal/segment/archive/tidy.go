package archive

// This file removes the files of a month that the trail does not name. Most are its own: a file
// that was replaced, or one from an attempt that failed. But a trail that was restored from a
// backup also finds the files of the history that it lost. Those may be the only copy of their
// events, so they stay. So does a file that is too damaged to tell.

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A LedgerCheck fails with ledger.ErrNotIncluded or ledger.ErrBadTile unless the trail's ledger has an event.
type LedgerCheck func(ctx context.Context, e *event.Event, bytes []byte, seal ledger.Seal) error

// These are the reasons for which a file stays, though the trail does not name it.
var (
	ErrOtherHistory   = errors.New("it holds events that this trail lacks, as after a restore from a backup; move it out of the archive, and keep it")
	ErrUnknownHistory = errors.New("it is too damaged to tell whether this trail has its events; move it out of the archive, and keep it if the trail was ever restored from a backup")
)

func isReasonToStay(err error) bool {
	return errors.Is(err, ErrOtherHistory) || errors.Is(err, ErrUnknownHistory)
}

// Tidy removes a month's files other than m.Files. If one of those is bad it removes
// nothing, since the others may be all that is left.
func (a *Archive) Tidy(ctx context.Context, trail string, m custody.Month, inLedger LedgerCheck) error {
	err := a.RemoveReplaced(ctx, trail, m, inLedger)
	switch {
	case errors.Is(err, custody.ErrBadFile):
		return nil // Reporting the bad file is verify's job.
	case isReasonToStay(err):
		slog.Warn("the archive has a file that Cairn will not remove", "why", err)
		return nil
	}
	return err
}

// RemoveReplaced is Tidy for a caller who must know that the old files are gone. It fails with
// custody.ErrBadFile if they stay because one of m.Files is bad, and with ErrOtherHistory or
// ErrUnknownHistory if it has removed all but such files.
func (a *Archive) RemoveReplaced(ctx context.Context, trail string, m custody.Month, inLedger LedgerCheck) error {
	names, err := a.leftOver(ctx, trail, m)
	if err != nil || len(names) == 0 {
		return err
	}
	if err := a.check(ctx, m.Files); err != nil {
		return err
	}
	var staying []string
	var causes []error
	for _, name := range names {
		err := a.checkRemovable(ctx, name, inLedger)
		if isReasonToStay(err) {
			staying = append(staying, name, indexBeside(name))
			causes = append(causes, fmt.Errorf("%s: %w", a.Place.URL(name), err))
		} else if err != nil {
			return fmt.Errorf("reading %s: %w", name, err)
		}
	}
	for _, name := range names {
		if slices.Contains(staying, name) {
			continue
		}
		if err := a.Place.Remove(ctx, name); err != nil {
			return err
		}
	}
	return errors.Join(causes...)
}

// leftOver returns the names of a month's files and indexes that m.Files does not account for.
func (a *Archive) leftOver(ctx context.Context, trail string, m custody.Month) ([]string, error) {
	prefix := eventsOf(trail) + "/" + m.Month.String() + "_"
	eventsFiles, err := a.Place.List(ctx, prefix)
	if err != nil {
		return nil, err
	}
	indexes, err := a.Place.List(ctx, indexBeside(prefix))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Concat(eventsFiles, indexes), func(name string) bool {
		return slices.ContainsFunc(m.Files, func(f custody.File) bool { return slices.Contains(namesOf(f), name) })
	}), nil
}

// checkRemovable looks for a file's newest event in the ledger. Two histories never join again
// once they have parted, so that one event answers for all before it.
func (a *Archive) checkRemovable(ctx context.Context, name string, inLedger LedgerCheck) error {
	if !strings.HasSuffix(name, ".parquet") {
		return nil
	}
	file, err := a.openAsItStands(ctx, name)
	if err != nil {
		return err
	}
	if !strings.HasSuffix(name, nameEnding(file.SHA256)) {
		return ErrUnknownHistory
	}
	err = checkNewest(ctx, file, inLedger)
	switch {
	case errors.Is(err, ledger.ErrNotIncluded), errors.Is(err, ledger.ErrBadTile):
		return ErrOtherHistory
	case errors.Is(err, segment.ErrDamaged):
		return ErrUnknownHistory
	}
	return err
}

// openAsItStands opens a file that no event of the trail describes.
func (a *Archive) openAsItStands(ctx context.Context, name string) (*segment.File, error) {
	content, err := a.Place.Get(ctx, name, 0, 0)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	described := store.SegmentFiles{Size: size, SHA256: ledger.Hash(hash.Sum(nil))}
	return a.open(custody.File{Name: name, Last: ledger.MaxPosition, SegmentFiles: described}), err
}

func checkNewest(ctx context.Context, file *segment.File, inLedger LedgerCheck) error {
	newest, err := file.NewestUnredacted(ctx)
	if err != nil || newest == nil {
		return err
	}
	bytes, delivery, err := segment.BytesOf(ctx, file, newest)
	if err != nil {
		return err
	}
	return inLedger(ctx, newest, bytes, delivery.Seal)
}
