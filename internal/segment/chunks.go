package segment

import (
	"context"
	"crypto/sha256"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
)

// longestCachedRead is the most chunks of one read that are kept. A longer read is a scan, which
// would only push out more useful things.
const longestCachedRead = 2

// read returns a part of a file. Every byte of it has been checked against the signed hashes.
// The caller must not change the result.
func (f *openFile) read(file store.SegmentFile, offset, length int64) ([]byte, error) {
	if offset < 0 || length <= 0 || length > f.chunkedSize(file)-offset {
		return nil, ErrDamaged
	}
	first, last := offset/store.ChunkSize, (offset+length-1)/store.ChunkSize
	var content []byte
	for number := first; number <= last; number++ {
		chunk, found := f.knownChunk(file, number)
		if !found {
			rest, err := f.fetch(file, number, last)
			if err != nil {
				return nil, err
			}
			content = join(content, rest)
			break
		}
		content = join(content, chunk)
	}
	return content[offset-first*store.ChunkSize:][:length], nil
}

// join copies only if there are two parts, and never writes into the memory of either.
func join(before, after []byte) []byte {
	if before == nil {
		return slices.Clip(after)
	}
	return append(before, after...)
}

func (f *openFile) chunkKey(file store.SegmentFile, number int64) cacheKey {
	return f.key("chunk", int(file), number)
}

func (f *openFile) knownChunk(file store.SegmentFile, number int64) ([]byte, bool) {
	key := f.chunkKey(file, number)
	if key == f.recent.key {
		return f.recent.content, true
	}
	entry, found := fileCache.GetIfPresent(key)
	chunk, _ := entry.value.([]byte)
	return chunk, found
}

// fetch reads the chunks from first to last in one request, and checks each.
func (f *openFile) fetch(file store.SegmentFile, first, last int64) ([]byte, error) {
	start := first * store.ChunkSize
	end := min((last+1)*store.ChunkSize, f.chunkedSize(file))
	hashes := f.directory.ChunkHashes[file]
	if int64(len(hashes)) < (last+1)*sha256.Size {
		return nil, ErrDamaged
	}
	content, err := f.Storage.Read(f.ctx, file, start, end-start)
	if err != nil {
		return nil, err
	}
	number := first
	for chunk := range slices.Chunk(content, store.ChunkSize) {
		if sha256.Sum256(chunk) != [sha256.Size]byte(hashes[number*sha256.Size:]) {
			return nil, ErrDamaged
		}
		f.recent.key, f.recent.content = f.chunkKey(file, number), chunk
		if last-first < longestCachedRead {
			fileCache.Set(f.recent.key, cacheEntry{value: slices.Clone(chunk), size: len(chunk)})
		}
		number++
	}
	return content, nil
}

// An eventsReader gives the events file to the Parquet library.
type eventsReader struct {
	file *openFile
	// failed says that a read has failed. Any other error from the library is about the content.
	failed bool
}

func (r *eventsReader) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	content, err := r.file.read(store.EventsFile, offset, int64(len(p)))
	r.failed = r.failed || err != nil
	return copy(p, content), err
}

// InMemory is the Storage of files that have just been written.
type InMemory [2][]byte

// Read implements Storage.
func (m InMemory) Read(_ context.Context, file store.SegmentFile, offset, length int64) ([]byte, error) {
	content, inside := event.Span{Start: int(offset), Length: int(length)}.In(m[file])
	if !inside {
		return nil, ErrDamaged
	}
	return content, nil
}

// A ChunkReader is the part of the store that holds segments.
type ChunkReader interface {
	Chunks(ctx context.Context, segment *store.Segment, file store.SegmentFile, first, last int64) ([][]byte, error)
}

// InDatabase returns the File of a segment in the catalogue.
func InDatabase(chunks ChunkReader, s *store.Segment, origin any) *File {
	return &File{First: s.First, Last: s.Last, SegmentFiles: s.SegmentFiles, Storage: databaseStorage{chunks, s}, Origin: origin}
}

type databaseStorage struct {
	ChunkReader
	segment *store.Segment
}

func (d databaseStorage) Read(ctx context.Context, file store.SegmentFile, offset, length int64) ([]byte, error) {
	first, last := offset/store.ChunkSize, (offset+length-1)/store.ChunkSize
	chunks, err := d.Chunks(ctx, d.segment, file, first, last)
	if err != nil {
		return nil, err
	}
	for i, chunk := range chunks {
		start := (first + int64(i)) * store.ChunkSize
		if int64(len(chunk)) != min(store.ChunkSize, d.segment.SizeOf(file)-start) {
			return nil, ErrDamaged
		}
	}
	return slices.Concat(chunks...)[offset-first*store.ChunkSize:][:length], nil
}
