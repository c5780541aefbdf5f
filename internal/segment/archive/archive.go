// Package archive keeps months as segments, in a folder or in S3-compatible storage.
// docs/reference/archive.md specifies the format, which is kept for good.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"cairn/internal/config"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A Place holds files, under names whose parts are joined by slashes.
type Place interface {
	// Put stores a whole file or none of it. After a nil return it survives a power cut.
	Put(ctx context.Context, name string, content io.ReadSeeker, size int64) error
	// Get reads at least length bytes from an offset, or all that there are, or a whole file if both
	// are zero. It fails with fs.ErrNotExist only if the place answered, and has no such file.
	Get(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error)
	// List returns the names that start with prefix, and those of unfinished Puts of them.
	List(ctx context.Context, prefix string) ([]string, error)
	Remove(ctx context.Context, name string) error
	// URL names a folder as Trino would.
	URL(name string) string
}

// An Archive is a Place with months in it.
type Archive struct {
	Place Place
	// A file ends with the delivery that takes it past FileEvents events, or FileBytes of their bytes.
	FileEvents, FileBytes int64
}

// New returns the archive that c describes. It connects to nothing.
func New(c *config.Archive) (a *Archive, err error) {
	a = &Archive{Place: Folder(c.Folder), FileEvents: 1 << 20, FileBytes: 2 << 30}
	if c.URL != nil {
		a.Place, err = newBucket(c)
	}
	return a, err
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]`)

// eventsOf is the folder of a trail's Parquet files, which holds nothing else.
func eventsOf(trail string) string { return unsafeInName.ReplaceAllString(trail, "-") + "/events" }

// indexBeside returns the name of the index that goes with an events file, or with the start of a name.
func indexBeside(name string) string {
	folder, base := path.Split(name)
	return path.Join(path.Dir(path.Clean(folder)), "index") + "/" + strings.Replace(base, ".parquet", ".index", 1)
}

// Location is where a table of a trail's events must point.
func (a *Archive) Location(trail string) string { return a.Place.URL(eventsOf(trail)) }

// A marker shows that a place is this trail's archive, and not an empty mount point or the
// wrong bucket, in which every file would look lost.
func markerBeside(events string) string { return path.Join(path.Dir(events), "README.txt") }

const marker = `This is the archive of a Cairn audit trail. The folder "events" holds its months as Parquet,
and "index" holds what makes them quick to search.
The trail's ledger records the name, size and SHA-256 of each file, and "cairn verify" checks them.
Do not change, add or remove anything here, this file included.
`

// Read checks a month's files against their sizes and hashes, and calls use with their events.
func (a *Archive) Read(ctx context.Context, m custody.Month, use func(store.EventSource) error) error {
	if err := a.check(ctx, m.Files); err != nil {
		return err
	}
	return use(a.Open(m.Files))
}

func (a *Archive) check(ctx context.Context, files []custody.File) error {
	for _, f := range files {
		err := a.open(f).Check(ctx)
		if err == nil {
			err = a.checkLengths(ctx, f)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return a.missing(ctx, f)
		case errors.Is(err, segment.ErrDamaged):
			return fmt.Errorf("%s: %w; put it and its index back from a backup", f.Name, custody.ErrBadFile)
		case err != nil:
			return err
		}
	}
	return nil
}

// checkLengths fails if anything follows the signed bytes. Other programs find a Parquet file's
// footer from its end, so they would read other events.
func (a *Archive) checkLengths(ctx context.Context, f custody.File) error {
	for file, name := range namesOf(f) {
		const lastByteAndOneMore = 2
		content, err := a.Place.Get(ctx, name, f.SizeOf(store.SegmentFile(file))-1, lastByteAndOneMore)
		if err != nil {
			return err
		}
		length, err := io.Copy(io.Discard, io.LimitReader(content, lastByteAndOneMore))
		_ = content.Close()
		if err != nil {
			return fmt.Errorf("reading %s: %w", name, err)
		}
		if length != 1 {
			return segment.ErrDamaged
		}
	}
	return nil
}

// missing returns the error for a file that is not there. That is damage only if the marker
// shows that this is the right place.
func (a *Archive) missing(ctx context.Context, f custody.File) error {
	name := markerBeside(path.Dir(f.Name))
	content, err := a.Place.Get(ctx, name, 0, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not there, so either that is not this trail's archive or all of it is gone; check [archive], and any mount", a.Place.URL(name))
	} else if err != nil {
		return err
	}
	_ = content.Close()
	return fmt.Errorf("%s: %w; put it back from a backup", f.Name, custody.ErrBadFile)
}

func (a *Archive) writeMarker(ctx context.Context, trail string) error {
	return a.Place.Put(ctx, markerBeside(eventsOf(trail)), strings.NewReader(marker), int64(len(marker)))
}
