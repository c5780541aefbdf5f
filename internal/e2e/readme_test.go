package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheReadmesCommands(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../README.md")
	must(t, err)
	s := NewServer(t, "")
	s.Env = []string{"CAIRN_LISTEN=127.0.0.1:0", "TMPDIR=" + t.TempDir()}
	var ran []string
	for _, command := range regexp.MustCompile("go run \\./cmd/cairn ([^`\n]+)").FindAllSubmatch(readme, -1) {
		args := strings.Fields(string(command[1]))
		ran = append(ran, args[0])
		if args[0] == "verify" {
			Contains(t, s.Run(0, args...), "OK")
			continue
		}
		s.launch(args...)
		s.URL = s.AwaitOutput(`(http://127[\d.:]+)`)[1]
		Contains(t, s.Want(200, "/", "", nil).Body, "<script")
		s.Stop()
	}
	if got := strings.Join(ran, " "); got != "demo serve verify" {
		t.Errorf("it ran %s", got)
	}
}

// pagesOfTheManual lists the Markdown files at the top of the tree, and all those under docs/.
func pagesOfTheManual(t *testing.T) []string {
	pages, err := filepath.Glob("../../*.md")
	must(t, err)
	must(t, filepath.WalkDir("../../docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	}))
	return pages
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	t.Parallel()
	for _, page := range pagesOfTheManual(t) {
		text, err := os.ReadFile(page)
		must(t, err)
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			linked, err := os.ReadFile(target)
			heading := regexp.MustCompile("(?im)^#+ \\W*" + strings.ReplaceAll(link[2], "-", " ") + "$")
			if err != nil || link[2] != "" && !heading.Match(regexp.MustCompile("[`',:]").ReplaceAll([]byte(strings.ReplaceAll(string(linked), "-", " ")), nil)) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
