package retention_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

// asFormat1 gives an archived month the one file and the record that format 1 would have: rows of
// all sources in order of position, with no index and no sizes.
func (s shelf) asFormat1(month event.Month) {
	content, err := os.ReadFile(s.files(month)[0])
	must(s.t, err)
	signed := *state(s.t, s.tr)
	m := *signed.Month(month)
	var rows []parquet.Row
	reader := parquet.NewGenericReader[any](bytes.NewReader(content))
	for range m.Events {
		one := make([]parquet.Row, 1)
		_, _ = reader.ReadRows(one) // The last row may come with io.EOF.
		rows = append(rows, one[0].Clone())
	}
	position, _ := segment.Schema.Lookup("position")
	slices.SortFunc(rows, func(a, b parquet.Row) int {
		return cmp.Compare(a[position.ColumnIndex].Int64(), b[position.ColumnIndex].Int64())
	})
	var mixed bytes.Buffer
	w := parquet.NewGenericWriter[any](&mixed, segment.Schema, parquet.KeyValueMetadata("cairn.format", "1"))
	_, err = w.WriteRows(rows)
	must(s.t, cmp.Or(err, w.Close()))

	old := m.Files[0]
	files := store.SegmentFiles{Size: int64(mixed.Len()), SHA256: sha256.Sum256(mixed.Bytes())}
	renamed := strings.NewReplacer(hex.EncodeToString(old.SHA256[:8]), hex.EncodeToString(files.SHA256[:8]))
	m.Sources, m.Files = nil, []custody.File{{Name: renamed.Replace(old.Name), First: old.First, Last: old.Last, Events: old.Events, SegmentFiles: files}}
	oldPath := s.files(month)[0]
	must(s.t, os.WriteFile(renamed.Replace(oldPath), mixed.Bytes(), 0o600))
	must(s.t, os.Remove(oldPath))
	signed.PutMonth(m)
	must(s.t, s.tr.Writer.Amend(s.t.Context(), func(_ context.Context, _ *store.Tx, now writer.Moment) error {
		return now.Record(event.Event{Type: custody.Archived}, signed)
	}))
}

func TestASourceLeavesAFileOfFormat1(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		s.FileEvents, s.FileBytes = 1<<20, 1<<20
		mix(tr)
		month := fill(tr, 2)[0]
		apply(t, tr, s.policy(0), archived(month))
		s.asFormat1(month)
		s.whole(s.end())

		unreachable, err := retention.Survey(t.Context(), tr.Reader, retention.Policy{}, tr.Now())
		if must(t, err); !slices.Equal(unreachable.Warnings, []event.Warning{event.UnknownSizes{Month: month}}) {
			t.Errorf("with no archive, it warns %v", unreachable.Warnings)
		}
		policy := noisyForAMonth(s.policy(0))
		if noisy := sourceIn(t, tr, policy, "noisy"); noisy.Events != 6 || noisy.ArchiveBytes == 0 {
			t.Errorf("got %+v", noisy)
		}
		kept, _ := s.find("source:agents")
		apply(t, tr, policy, dropNoisy(month))
		s.whole(s.end() - 6)
		if after, _ := s.find("job"); !slices.EqualFunc(after, kept, sameRecord) || s.stored(month, "noisy") > 0 {
			t.Errorf("%d events are left, and should be %d", len(after), len(kept))
		}
	})
}
