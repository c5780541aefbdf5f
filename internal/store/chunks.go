package store

import (
	"context"
	"slices"
)

// ChunkSize is the length of every chunk of a segment's file but the last. Stored segments depend on it.
const ChunkSize = 32 << 10

// A SegmentFile is one of a segment's two files. The numbers are stored.
type SegmentFile int

// The files of a segment.
const (
	EventsFile SegmentFile = iota
	IndexOfEvents
)

// SizeOf returns the length of one of the files.
func (f SegmentFiles) SizeOf(file SegmentFile) int64 {
	if file == EventsFile {
		return f.Size
	}
	return f.Index.Size
}

func (tx *Tx) putChunks(ctx context.Context, s *Segment, events, index []byte) error {
	if err := tx.backend.MakeMonth(ctx, tx.conn, s.Month); err != nil {
		return err
	}
	var rows [][]any
	for file, content := range [][]byte{EventsFile: events, IndexOfEvents: index} {
		number := int64(0)
		for chunk := range slices.Chunk(content, ChunkSize) {
			rows = append(rows, []any{s.ID, int64(s.Month), int64(file), number, chunk})
			number++
		}
	}
	columns := []string{"segment", "month", "file", "number", "bytes"}
	return tx.backend.Insert(ctx, tx.conn, "segment_chunk", columns, len(rows), func(values []any, i int) []any {
		return append(values, rows[i]...)
	})
}

// Chunks returns the chunks of a file that have the numbers from first to last, unchecked. One
// that is absent is nil.
func (s session) Chunks(ctx context.Context, segment *Segment, file SegmentFile, first, last int64) ([][]byte, error) {
	chunks := make([][]byte, last-first+1)
	var number int64
	var content []byte
	err := s.each(ctx, "select number, bytes from segment_chunk where month = ? and segment = ? and file = ? and number >= ? and number <= ?",
		[]any{int64(segment.Month), segment.ID, int64(file), first, last}, []any{&number, &content}, func() error {
			if first <= number && number <= last {
				chunks[number-first] = content
			}
			return nil
		})
	return chunks, err
}

// A ChunkCount says how many chunks are stored under one segment's ID.
type ChunkCount struct{ Segment, Chunks int64 }

func (s session) countChunks(ctx context.Context) ([]ChunkCount, error) {
	return list(ctx, s, func(c *ChunkCount) []any { return []any{&c.Segment, &c.Chunks} },
		"select segment, count(*) from segment_chunk group by segment order by segment")
}

// ChunksIn returns how many chunks a file of that size has.
func ChunksIn(size int64) int64 { return (size + ChunkSize - 1) / ChunkSize }
