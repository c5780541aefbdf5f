package trailtest

import (
	"cairn/internal/store"
	"cairn/internal/writer"
)

// Segments returns the catalogue's segments, in order of position.
func (tr *Trail) Segments() []store.Segment {
	tr.t.Helper()
	catalogue, err := tr.Reader.Catalogue(tr.t.Context())
	Must(tr.t, err)
	return catalogue.Segments
}

// Number returns the answer to a query for one number.
func (tr *Trail) Number(query string, args ...any) (n int64) {
	tr.t.Helper()
	Must(tr.t, tr.Store.DB.QueryRowContext(tr.t.Context(), query, args...).Scan(&n))
	return n
}

// DamageChunks changes the first byte of each chunk of a segment's file, and keeps its length.
func (tr *Trail) DamageChunks(s store.Segment, file store.SegmentFile) {
	tr.t.Helper()
	chunks, err := tr.Reader.Chunks(tr.t.Context(), &s, file, 0, store.ChunksIn(s.SizeOf(file))-1)
	Must(tr.t, err)
	for number, chunk := range chunks {
		chunk[0] ^= 1
		tr.Tamper("update segment_chunk set bytes = $1 where segment = $2 and file = $3 and number = $4", chunk, s.ID, int64(file), number)
	}
}

// RepairTables opens the finding about the tables, as a server's own check would, and acknowledges it.
func (tr *Trail) RepairTables() {
	tr.t.Helper()
	Must(tr.t, tr.Writer.ReportMismatches(tr.t.Context(), tr.Verify().Mismatches))
	finding := tr.Verify().TablesFinding
	if finding == nil {
		tr.t.Fatal("there is no finding about the tables")
	}
	Must(tr.t, tr.Writer.Acknowledge(tr.t.Context(), writer.Acknowledgement{Finding: finding.ID, By: "pat", Note: "a bad disk"}))
}
