package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func TestURLGivesSeparateUTF8Databases(t *testing.T) {
	for range 2 {
		conn := connect(t, URL(t))
		_, err := conn.Exec(t.Context(), "CREATE TABLE once ()")
		must(t, err)
		if got := conn.PgConn().ParameterStatus("server_encoding"); got != "UTF8" {
			t.Errorf("encoding %q", got)
		}
	}
}

func TestClustersFromOneTemplateShareNoData(t *testing.T) {
	templates := t.TempDir()
	t.Setenv(templateVariable, templates)
	for range 2 { // the first saves the template, and the second copies it
		_, err := connect(t, Start(t).url("postgres")).Exec(t.Context(), "CREATE TABLE once ()")
		must(t, err)
		_, err = os.Stat(filepath.Join(templates, "data", "PG_VERSION"))
		must(t, err)
	}
}

func TestDataSurvivesStopAndRestart(t *testing.T) {
	c := Start(t)
	url := c.URL(t)
	_, err := connect(t, url).Exec(t.Context(), "CREATE TABLE kept AS SELECT 7 AS n")
	must(t, err)

	c.Stop(t)
	if _, err := pgx.Connect(t.Context(), url); err == nil {
		t.Fatal("a stopped server answered")
	}
	for range 2 { // from stopped, then from running
		c.Restart(t)
		var n int
		must(t, connect(t, url).QueryRow(t.Context(), "SELECT n FROM kept").Scan(&n))
		if n != 7 {
			t.Errorf("read %d", n)
		}
	}
}

func TestFolderEndsWithItsTest(t *testing.T) {
	binDir(t)
	var dir string
	t.Run("owner", func(t *testing.T) { dir = Start(t).dir })
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is still there: %v", dir, err)
	}
}

func TestServerEndsWithAKilledProcess(t *testing.T) {
	if os.Getenv("PGTEST_CHILD") != "" {
		fmt.Println(Direct(t))
		_, err := io.Copy(io.Discard, os.Stdin)
		must(t, err)
		return
	}
	binDir(t)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "PGTEST_CHILD=1")
	_, err := child.StdinPipe()
	must(t, err)
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	var url string
	_, err = fmt.Fscanln(out, &url)
	must(t, err)
	conn := connect(t, url)

	must(t, child.Process.Kill())
	_ = child.Wait()

	// Nothing notifies, so this returns when the server hangs up.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := conn.WaitForNotification(ctx); ctx.Err() != nil {
		t.Fatalf("the server outlived its test process: %v", err)
	}
}
