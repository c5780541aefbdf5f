package segment

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment/index"
	"cairn/internal/store"
)

// ErrDamaged means that a segment's stored bytes are not the ones that were signed.
var ErrDamaged = errors.New("a segment is not the one signed")

// A Storage holds the two files of a segment. Nothing that it returns is trusted.
type Storage interface {
	// Read returns exactly length bytes. It fails with ErrDamaged if the file is too short.
	Read(ctx context.Context, file store.SegmentFile, offset, length int64) ([]byte, error)
}

// A File is a segment that can be read. It holds nothing but where the segment is, and what was
// signed about it.
type File struct {
	// First and Last are the lowest and the highest position.
	First, Last int64
	store.SegmentFiles
	Storage Storage
	// Origin says whose file it is, and must be comparable. Files with one Origin and one hash
	// share what has been read of them.
	Origin any
	// IndexDamaged, if set, is called when the index fails its check. The events file is then
	// read without it, which gives the same answers more slowly.
	IndexDamaged func()
}

func (f *File) key(what string, group int, number int64) cacheKey {
	return cacheKey{origin: f.Origin, file: f.SHA256, directory: f.Index.DirectorySHA256, what: what, group: int64(group), number: number}
}

func (f *File) noteIndexDamage() {
	if f.IndexDamaged != nil {
		f.IndexDamaged()
	}
}

// Check reads both files whole, past every cache. It fails with ErrDamaged unless they are the
// ones that were signed.
func (f *File) Check(ctx context.Context) error {
	if _, err := f.hashEventsFile(ctx); err != nil || f.Index == (store.IndexFile{}) {
		return err
	}
	d, _, err := f.readDirectory(ctx)
	if err != nil || d.Version != indexVersion {
		return err
	}
	hashes, _, err := f.hashWhole(ctx, store.IndexOfEvents)
	if err == nil && !bytes.Equal(hashes, d.ChunkHashes[store.IndexOfEvents]) {
		return ErrDamaged
	}
	return err
}

// chunkedSize is the length of the part of a file whose chunks the directory hashes.
func (f *File) chunkedSize(file store.SegmentFile) int64 {
	if file == store.IndexOfEvents {
		return f.Index.Size - f.Index.DirectorySize
	}
	return f.Size
}

// largestRead bounds one request to the Storage, while a whole file is hashed.
const largestRead = 4 << 20

func (f *File) hashWhole(ctx context.Context, file store.SegmentFile) (chunkHashes []byte, sum ledger.Hash, err error) {
	whole := sha256.New()
	w := newHashingWriter(whole)
	for size := f.chunkedSize(file); w.size < size; {
		content, err := f.Storage.Read(ctx, file, w.size, min(size-w.size, largestRead))
		if err != nil {
			return nil, sum, err
		}
		w.put(content)
	}
	return w.hashes(), ledger.Hash(whole.Sum(nil)), nil
}

func (f *File) hashEventsFile(ctx context.Context) (chunkHashes []byte, err error) {
	chunkHashes, sum, err := f.hashWhole(ctx, store.EventsFile)
	if err == nil && sum != f.SHA256 {
		return nil, ErrDamaged
	}
	return chunkHashes, err
}

// largestDirectory keeps a description that nothing vouches for from filling memory.
const largestDirectory = 64 << 20

func (f *File) readDirectory(ctx context.Context) (d *directory, size int, err error) {
	length := f.Index.DirectorySize
	if length <= 0 || length > min(f.Index.Size, largestDirectory) {
		return nil, 0, ErrDamaged
	}
	stored, err := f.Storage.Read(ctx, store.IndexOfEvents, f.Index.Size-length, length)
	if err != nil {
		return nil, 0, err
	}
	if sha256.Sum256(stored) != f.Index.DirectorySHA256 {
		return nil, 0, ErrDamaged
	}
	d, _, err = index.Decode[directory](stored)
	if err != nil {
		return &directory{}, 0, nil //nolint:nilerr // It is as signed, so it is of another version.
	}
	const perGroup = 1 << 10
	return d, len(d.ChunkHashes[0]) + len(d.ChunkHashes[1]) + perGroup*len(d.Groups), nil
}

// An openFile is a File with its directory, for one request.
type openFile struct {
	*File
	ctx       context.Context
	directory *directory
	// recent holds the chunk that was read last, since the next read often starts in it.
	recent struct {
		key     cacheKey
		content []byte
	}
}

func (f *File) open(ctx context.Context) (*openFile, error) {
	d, err := cached(f.key("directory", 0, 0), func() (*directory, int, error) {
		if f.Index == (store.IndexFile{}) {
			return f.deriveDirectory(ctx)
		}
		d, size, err := f.readDirectory(ctx)
		damaged := errors.Is(err, ErrDamaged)
		if damaged {
			f.noteIndexDamage()
		}
		if damaged || err == nil && d.Version != indexVersion {
			return f.deriveDirectory(ctx)
		}
		return d, size, err
	})
	return &openFile{File: f, ctx: ctx, directory: d}, err
}

// deriveDirectory is for a file with no usable index. Only its whole hash is signed, so all of it
// must be read once before any chunk can be checked.
func (f *File) deriveDirectory(ctx context.Context) (*directory, int, error) {
	hashes, err := f.hashEventsFile(ctx)
	if err != nil {
		return nil, 0, err
	}
	d := &directory{ChunkHashes: [2][]byte{store.EventsFile: hashes}}
	footer, err := (&openFile{File: f, ctx: ctx, directory: d}).footer()
	if err != nil {
		return nil, 0, err
	}
	for _, rowGroup := range footer.RowGroups() {
		bounds := func(c column) (low, high int64) {
			lowest, highest, _ := rowGroup.ColumnChunks()[c].(*parquet.FileColumnChunk).Bounds()
			return lowest.Int64(), highest.Int64()
		}
		s := Summary{Rows: int(rowGroup.NumRows())}
		s.First, s.Last = bounds(positionColumn)
		firstOccurred, lastOccurred := bounds(occurredColumn)
		firstReceived, lastReceived := bounds(receivedColumn)
		s.Times = event.Times{
			FirstOccurred: event.Time(firstOccurred), LastOccurred: event.Time(lastOccurred),
			FirstReceived: event.Time(firstReceived), LastReceived: event.Time(lastReceived),
		}
		d.Groups = append(d.Groups, groupEntry{Summary: s, HasViews: len(rowGroup.ColumnChunks()) > int(viewColumn)})
	}
	const perGroup = 256
	return d, len(hashes) + perGroup*len(d.Groups), nil
}

// footer returns the events file's metadata. Its pages must be read with PagesFrom, because the
// reader that opened it belonged to some earlier request.
func (f *openFile) footer() (*parquet.File, error) {
	return cached(f.key("footer", 0, 0), func() (footer *parquet.File, size int, err error) {
		defer recoverMalformed(&err)
		reader := &eventsReader{file: f}
		defer func() { reader.file = nil }()
		footer, err = parquet.OpenFile(reader, f.Size, parquet.SkipBloomFilters(true), parquet.SkipMagicBytes(true))
		if err != nil && !reader.failed {
			err = fmt.Errorf("%w: it is malformed: %w", ErrDamaged, err)
		}
		if err != nil {
			return nil, 0, err
		}
		if version, _ := footer.Lookup(formatKey); !slices.Contains(readableFormats, version) {
			return nil, 0, fmt.Errorf("its format is %q, which this Cairn cannot read; upgrade Cairn", version)
		}
		const perGroup, perPage = 40 << 10, 150
		size = perGroup * len(footer.RowGroups())
		for _, offsets := range footer.OffsetIndexes() {
			size += perPage * len(offsets.PageLocations)
		}
		return footer, size, nil
	})
}

// recoverMalformed keeps a file that nothing vouches for from ending the process.
func recoverMalformed(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: it is malformed: %v", ErrDamaged, cause)
	}
}
