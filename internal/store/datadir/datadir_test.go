package datadir

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"cairn/internal/ledger"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// history returns the checkpoints of sizes 1 to n.
func history(t *testing.T, n int) (all []ledger.Checkpoint) {
	key, err := CreateKey(filepath.Join(t.TempDir(), KeyName), "")
	must(t, err)
	origin, tree := key.NewOrigin(0), &ledger.Tree{}
	for range n {
		tree.Append(ledger.Hash{})
		c, err := key.Sign(origin, tree)
		must(t, err)
		all = append(all, c)
	}
	return all
}

func TestThePinIsNeverLowered(t *testing.T) {
	pin, all := Pin(filepath.Join(t.TempDir(), PinName)), history(t, 8)
	if c, err := pin.Read(); err != nil || c != (ledger.Checkpoint{}) {
		t.Fatalf("no pin reads as %+v, %v", c, err)
	}
	var wg sync.WaitGroup
	for _, c := range all {
		wg.Go(func() {
			if err := pin.Raise(c); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	must(t, pin.Raise(all[0]))
	must(t, pin.Raise(history(t, 8)[7]))
	if c, err := pin.Read(); err != nil || c != all[7] {
		t.Errorf("pinned %+v, %v", c, err)
	}
}

func TestASpoiltPinIsNotAnAbsentOne(t *testing.T) {
	pin := Pin(filepath.Join(t.TempDir(), PinName))
	for _, text := range []string{"", "not\na\ncheckpoint\n"} {
		must(t, os.WriteFile(string(pin), []byte(text), 0o600))
		if err := pin.Raise(history(t, 1)[0]); err == nil || !strings.Contains(err.Error(), string(pin)) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestReadCheckpointUndoesEditors(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "kept"), history(t, 1)[0]
	for _, text := range []string{
		"\uFEFF" + want.Note,
		strings.ReplaceAll(want.Note, "\n", "\r\n"),
		"\n" + strings.ReplaceAll(want.Note, "\n", " \n\n  "),
		strings.TrimSpace(strings.ReplaceAll(want.Note, "\n\n", "\n")),
	} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if got, err := ReadCheckpoint(path); err != nil || got != want {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestCreateKeyIsPrivateAndNeverOverwrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), KeyName)
	for _, name := range []string{"cairn/first", "cairn/second"} {
		if key, err := CreateKey(path, name); err != nil || key.Verifier.Trail() != "cairn/first" {
			t.Fatalf("%s: %v, %v", name, key, err)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
	must(t, os.WriteFile(path, []byte("spoilt"), 0o600))
	if _, err := CreateKey(path, ""); err == nil {
		t.Error("a spoilt key was replaced")
	}
}
