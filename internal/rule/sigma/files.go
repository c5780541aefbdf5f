package sigma

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cairn/internal/sys/files"
)

// notRules are the folders that SigmaHQ's repository keeps beside its rules. They hold rules that
// were withdrawn, and YAML for its own tools.
var notRules = []string{"deprecated", "documentation", "images", "other", "regression_data", "tests", "unsupported"}

// A finder lists rule files. It follows links, and gives each file once however it is reached.
type finder struct{ seen map[string]bool }

// find returns the file at path, or the YAML files in and below the folder there.
func (f finder) find(path string) (found []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	resolved, err := resolve(path)
	if err != nil || f.seen[resolved] {
		return nil, err
	}
	f.seen[resolved] = true
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	isCheckout := isFolder(filepath.Join(path, "rules"))
	for _, entry := range entries {
		name, inner := entry.Name(), filepath.Join(path, entry.Name())
		passedOver := strings.HasPrefix(name, ".") || isCheckout && slices.Contains(notRules, name)
		if passedOver || !isYAML(name) && !isFolder(inner) {
			continue
		}
		more, err := f.find(inner)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// resolve returns the one name that a file has, however it is reached.
func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yml" || extension == ".yaml"
}

// readFile returns a file's documents.
func readFile(path string) (documents []*node, sum [sha256.Size]byte, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, sum, err
	case !info.Mode().IsRegular():
		return nil, sum, &FileError{path, errors.New("it is neither an ordinary file nor a folder")}
	case info.Size() > maxFileBytes:
		return nil, sum, &FileError{path, fmt.Errorf("it is larger than %d MiB; split it", maxFileBytes>>20)}
	}
	text, err := files.ReadText(path)
	if err != nil {
		return nil, sum, err
	}
	documents, err = parseYAML(text)
	if err != nil {
		return nil, sum, &FileError{path, err}
	}
	return documents, sha256.Sum256(text), nil
}

// isOtherYAML reports whether a document has none of the keys that show a rule, even a broken one.
func isOtherYAML(document *node) bool {
	has := func(key string) bool { return document.get(key) != nil }
	return document.isMap() && !slices.ContainsFunc([]string{"title", "logsource", "detection", "correlation", "filter"}, has)
}
