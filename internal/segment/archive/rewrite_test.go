package archive

import (
	"errors"
	"os"
	"testing"

	"cairn/internal/store"
	"cairn/internal/store/custody"
)

func TestAReplacedFileStaysUntilItsSuccessorIsSound(t *testing.T) {
	ctx, folder := t.Context(), Folder(t.TempDir())
	a := &Archive{Place: folder, FileEvents: 100, FileBytes: 1 << 20}
	before, after := anyMonth.Example(1), anyMonth.Example(1)
	after.events[0].Text = "another text"
	m := january
	var err error
	m.Files, err = a.Write(ctx, "trail", m, before)
	must(t, err)
	old := m.Files[0]

	refused := errors.New("refused")
	if _, err := a.Rewrite(ctx, old, after, func(store.EventSource) error { return refused }); !errors.Is(err, refused) {
		t.Fatalf("a failed check gave %v", err)
	}
	rewrite := func() custody.File {
		written, err := a.Rewrite(ctx, old, after, func(events store.EventSource) error { return holds(ctx, events, after, 0, m.Last) })
		must(t, err)
		return written
	}
	m.Files = []custody.File{rewrite()}
	must(t, os.Truncate(folder.path(m.Files[0].Name), 1))
	if err := a.RemoveReplaced(ctx, "trail", m, allInLedger); !errors.Is(err, custody.ErrBadFile) {
		t.Fatalf("a bad successor gave %v", err)
	}
	must(t, a.check(ctx, []custody.File{old}))

	rewrite()
	must(t, a.RemoveReplaced(ctx, "trail", m, allInLedger))
	must(t, a.check(ctx, m.Files))
	for _, name := range namesOf(old) {
		if _, err := os.Stat(folder.path(name)); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s is still there: %v", name, err)
		}
	}
}
