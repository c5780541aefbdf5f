package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info
}

func TestReadText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if _, err := ReadText(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("absent file: %v", err)
	}
	for saved, want := range map[string]string{
		"":                      "",
		"a":                     "a",
		"aé":                    "aé",
		"\xef\xbb\xbfaé":        "aé",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
	} {
		must(t, os.WriteFile(path, []byte(saved), 0o600))
		if got, err := ReadText(path); err != nil || string(got) != want {
			t.Errorf("%q read as %q, %v; want %q", saved, got, err, want)
		}
	}
}

func TestWriteAtomicReplacesWithAPrivateFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	must(t, os.WriteFile(path, []byte("the old content"), 0o400))
	must(t, WriteAtomic(path, []byte("new")))
	if got, err := os.ReadFile(path); err != nil || string(got) != "new" {
		t.Errorf("read %q, %v", got, err)
	}
	if mode := stat(t, path).Mode(); mode != 0o600 {
		t.Errorf("mode %v", mode)
	}
}

func TestWriteAtomicKeepsTheOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	must(t, WriteAtomic(path, nil))
	owner := os.Geteuid()
	if owner == 0 {
		owner = 65534
		must(t, os.Chown(path, owner, -1))
	}
	must(t, WriteAtomic(path, []byte("new")))
	if got := stat(t, path).Sys().(*syscall.Stat_t).Uid; int(got) != owner {
		t.Errorf("owner %d, want %d", got, owner)
	}
}

func TestWriteAtomicLeavesNothingAfterAnError(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "folder")
	must(t, os.Mkdir(path, 0o700))
	if err := WriteAtomic(path, []byte("x")); err == nil {
		t.Fatal("replaced a folder")
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Errorf("left %v, %v", entries, err)
	}
}

func TestLockLosesNoUpdate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	must(t, WriteAtomic(path, nil))
	grow := func() error {
		unlock, err := Lock(path)
		if err != nil {
			return err
		}
		defer unlock()
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return WriteAtomic(path, append(data, 'x'))
	}
	const writers = 16
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() {
			if err := grow(); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if size := stat(t, path).Size(); size != writers {
		t.Errorf("%d of %d updates survived", size, writers)
	}
	if mode := stat(t, path+".lock").Mode(); mode != 0o600 {
		t.Errorf("lock file mode %v", mode)
	}
}

func TestDecodeTOMLErrors(t *testing.T) {
	for text, wants := range map[string][]string{
		"n = 1\nx = 'hunter2'\n[y]\n": {`f:2: unknown key "x"`, `f:3: unknown key "y"`},
		"\nn = 'hunter2'":             {`f:2: "n" cannot be a TOML string`},
		"\n\nn = hunter2":             {"f:3: "},
		"n = 1\nn = 2":                {"f:2: ", "already defined"},
	} {
		err := DecodeTOML("f", []byte(text), &struct{ N int }{})
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%q: got %v, want %q and no value", text, err, want)
			}
		}
	}
}
