package cli

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"cairn/internal/store/postgres"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

var must = trailtest.Must

// actAsCairn is the variable that makes the test binary run as the real program.
const actAsCairn = "TEST_ACTS_AS_CAIRN"

func TestMain(m *testing.M) {
	if os.Getenv(actAsCairn) != "" {
		os.Exit(Run())
	}
	os.Exit(pgtest.Main(m))
}

// A shell runs cairn in a working folder of its own, with no variables but env.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T, env ...string) shell { return shell{t, t.TempDir(), env} }

func (s shell) run(status int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	program, err := os.Executable()
	must(s.t, err)
	var out, notes strings.Builder
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, &out, &notes
	cmd.Env = append([]string{actAsCairn + "=1", "GORACE=atexit_sleep_ms=0"}, s.env...)
	err = cmd.Run()
	if cmd.ProcessState.ExitCode() != status {
		s.t.Fatalf("cairn %q: %v, want exit status %d\n%s%s", args, err, status, &out, &notes)
	}
	return out.String(), notes.String()
}

// says runs a command that must succeed, and whose standard error must have these words.
func (s shell) says(words string, args ...string) {
	s.t.Helper()
	_, stderr := s.run(0, args...)
	if !strings.Contains(stderr, words) {
		s.t.Errorf("cairn %q did not say %q, but:\n%s", args, words, stderr)
	}
}

// refuses runs a command that must exit 2, name the cause and the next step, and leave nothing behind.
func (s shell) refuses(cause string, args ...string) {
	s.t.Helper()
	before := s.files()
	_, stderr := s.run(2, args...)
	if !strings.Contains(stderr, cause) || !strings.Contains(stderr, "--data") {
		s.t.Errorf("cairn %q said: %s", args, stderr)
	}
	if after := s.files(); !slices.Equal(before, after) {
		s.t.Errorf("cairn %q turned %q into %q", args, before, after)
	}
}

func (s shell) files() (paths []string) {
	must(s.t, filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths
}

// storeCommands returns, by name, a command line for every command that takes --data.
func storeCommands(t *testing.T) map[string][]string {
	lines := map[string][]string{}
	for _, node := range kong.Must(&commands{}).Model.Leaves(false) {
		flags := slices.Concat(node.AllFlags(false)...)
		if !slices.ContainsFunc(flags, func(flag *kong.Flag) bool { return flag.Name == "data" }) {
			continue
		}
		var line []string
		for n := node; n.Parent != nil; n = n.Parent {
			line = slices.Insert(line, 0, n.Name)
		}
		name := strings.Join(line, " ")
		for _, flag := range flags {
			if flag.Required {
				line = append(line, "--"+flag.Name, anyValue(flag.Value))
			}
		}
		for _, argument := range node.Positional {
			line = append(line, anyValue(argument))
		}
		lines[name] = slices.Clip(line)
	}
	for _, name := range []string{"serve", "verify trail", "token revoke", "import json", "ledger resume"} {
		if lines[name] == nil {
			t.Fatalf("the model has no %q among %q", name, lines)
		}
	}
	return lines
}

func anyValue(v *kong.Value) string {
	if v.Enum != "" {
		return v.EnumSlice()[0]
	}
	return "1"
}

func TestNoCommandLeavesAnythingWhereThereIsNoTrail(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	for name, line := range storeCommands(t) {
		if name == "serve" || name == "migrate" {
			continue
		}
		places := [][]string{nil, {"--database", database}}
		if name != "token add" && !strings.HasPrefix(name, "import ") {
			places = append(places, []string{"--data", "mistyped"}, []string{"--data", "."}, []string{"--data", "mistyped", "--database", database})
		}
		t.Run(name, func(t *testing.T) {
			for _, flags := range places {
				newShell(t).refuses("there is no ", append(line, flags...)...)
			}
			inEmptyFolder := newShell(t)
			must(t, os.Mkdir(filepath.Join(inEmptyFolder.dir, "cairn-data"), 0o700))
			inEmptyFolder.refuses("there is no ", line...)

			hasTables, err := postgres.HasTables(t.Context(), database)
			if err != nil || hasTables {
				t.Fatalf("it made tables: %v, %v", hasTables, err)
			}
		})
	}
}

// importLine returns the command line that imports one event.
func importLine(t *testing.T, flags ...string) []string {
	log := filepath.Join(t.TempDir(), "audit.log")
	must(t, os.WriteFile(log, []byte("type=USER_CMD msg=audit(1767607200.000:1): pid=1 uid=0\n"), 0o600))
	return slices.Concat([]string{"import", "auditd", "--host", "h1", log}, flags)
}

func TestImportStartsATrailOnlyInAFolderThatWasNamed(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	file := filepath.Join(s.dir, "cairn-data", "cairn.db")
	_, stderr := s.run(2, "import", "auditd", "--host", "h1", "--data", "cairn-data", "absent.log")
	if strings.Contains(stderr, "Created") || len(s.files()) > 1 {
		t.Errorf("an import that could not begin left %q, and said: %s", s.files(), stderr)
	}
	s.says("Created a new trail in "+file, importLine(t, "--data", "cairn-data")...)
	for _, line := range [][]string{importLine(t), {"verify"}, {"retention", "apply"}, {"migrate"}, {"copy", "--to", "copy"}} {
		s.says("Using the trail in "+file, line...)
	}

	byVariable := newShell(t, "CAIRN_DATA=named")
	byVariable.says("Created a new trail in "+filepath.Join(byVariable.dir, "named"), importLine(t)...)
	newShell(t, "CAIRN_DATA=").refuses("there is no trail", importLine(t)...)
}

func TestHalfOfAPostgreSQLTrailIsNotEnoughToWrite(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	home, elsewhere := newShell(t), newShell(t)
	home.run(0, "migrate", "--database", database)
	home.refuses("there is no trail", importLine(t, "--database", database)...)
	home.says("Created a new trail in the PostgreSQL database", importLine(t, "--data", "cairn-data", "--database", database)...)

	home.refuses("shows that one exists", importLine(t, "--data", "cairn-data")...)
	elsewhere.refuses("its key is not at", importLine(t, "--data", "mistyped", "--database", database)...)
	elsewhere.refuses("its key is not at", "retention", "apply", "--database", database)
	elsewhere.refuses("to keep the pin in", "ledger", "replace-key", "--database", database)
	key := filepath.Join(home.dir, "cairn-data", "ledger.key")
	elsewhere.refuses("to keep the pin in", importLine(t, "--key-file", key, "--database", database)...)
}

func TestADatabaseIsNamedWithoutItsPassword(t *testing.T) {
	name, err := postgres.Describe("postgres://pat:hunter2@db.example/audit")
	if err != nil || name != `the PostgreSQL database "audit" on db.example:5432` {
		t.Errorf("got %s, %v", name, err)
	}
}

func TestTokenCommandsNameTheirFolderAndPrintOnlyTheSecret(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	folder := filepath.Join(s.dir, "cairn-data")
	secret, stderr := s.run(0, "token", "add", "--data", "cairn-data", "--role", "read", "first")
	if len(strings.Fields(secret)) != 1 || !strings.Contains(stderr, "Created a new data folder, "+folder) {
		t.Errorf("it printed %q, and said: %s", secret, stderr)
	}
	_, stderr = s.run(0, "token", "add", "--role", "read", "second")
	if strings.Contains(stderr, "Created") || !strings.Contains(stderr, folder) {
		t.Errorf("it said: %s", stderr)
	}
	s.says("Revoked in "+folder, "token", "revoke", "first")
}
