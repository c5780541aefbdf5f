// Package archive keeps months as Parquet files, in a folder or in S3-compatible storage.
// docs/reference/archive.md specifies the format, which is kept for good.
package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"cairn/internal/config"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A Place holds files, under names whose parts are joined by slashes.
type Place interface {
	// Put stores a whole file or none of it. After a nil return it survives a power cut.
	Put(ctx context.Context, name string, content io.ReadSeeker, size int64) error
	// Get reads at least length bytes from an offset, or a whole file if both are zero. It fails
	// with fs.ErrNotExist only if the place answered, and has no such file.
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
	// A row group ends once its events have GroupSize bytes before compression, and a
	// file once it has FileSize after. Both end only where a delivery does.
	GroupSize, FileSize int64
}

// New returns the archive that c describes. It connects to nothing.
func New(c *config.Archive) (a *Archive, err error) {
	a = &Archive{Place: Folder(c.Folder), GroupSize: 16 << 20, FileSize: 512 << 20}
	if c.URL != nil {
		a.Place, err = newBucket(c)
	}
	return a, err
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]`)

// eventsOf is the folder of a trail's Parquet files, which holds nothing else.
func eventsOf(trail string) string { return unsafeInName.ReplaceAllString(trail, "-") + "/events" }

// Location is where a table of a trail's events must point.
func (a *Archive) Location(trail string) string { return a.Place.URL(eventsOf(trail)) }

// A marker shows that a place is this trail's archive, and not an empty mount point or the
// wrong bucket, in which every file would look lost.
func markerBeside(events string) string { return path.Join(path.Dir(events), "README.txt") }

const marker = `This is the archive of a Cairn audit trail. The folder "events" holds its months as Parquet.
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
		content, err := a.Place.Get(ctx, f.Name, 0, 0)
		if errors.Is(err, fs.ErrNotExist) {
			return a.missing(ctx, f)
		} else if err != nil {
			return err
		}
		hash := sha256.New()
		size, err := io.Copy(hash, io.LimitReader(content, f.Size+1))
		_ = content.Close()
		if err != nil {
			return fmt.Errorf("reading %s: %w", f.Name, err)
		}
		if size != f.Size || ledger.Hash(hash.Sum(nil)) != f.SHA256 {
			return fmt.Errorf("%s: %w; put it back from a backup", f.Name, custody.ErrBadFile)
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

// Tidy removes a month's files other than m.Files. If one of those is bad it removes
// nothing, since the others may be all that is left.
func (a *Archive) Tidy(ctx context.Context, trail string, m custody.Month) error {
	names, err := a.Place.List(ctx, eventsOf(trail)+"/"+m.Month.String()+"_")
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(m.Files, func(f custody.File) bool { return f.Name == name })
	})
	if err != nil || len(names) == 0 {
		return err
	}
	err = a.check(ctx, m.Files)
	if errors.Is(err, custody.ErrBadFile) {
		return nil // Reporting the bad file is verify's job.
	}
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := a.Place.Remove(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) writeMarker(ctx context.Context, trail string) error {
	return a.Place.Put(ctx, markerBeside(eventsOf(trail)), strings.NewReader(marker), int64(len(marker)))
}
