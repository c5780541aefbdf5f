package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"cairn/internal/sys/files"
	"cairn/internal/sys/terminal"
)

// deadLetters is the folder of batches that the server refused for good.
type deadLetters string

func deadLettersIn(state string) deadLetters { return deadLetters(filepath.Join(state, "dead-letter")) }

const letterSuffix = ".jsonl"

func (d deadLetters) add(b batch, refusal answer) error {
	// With the count in its name, a part of a batch does not replace the whole.
	path := filepath.Join(string(d), fmt.Sprintf("%s-%012d-%d%s", b.Stream, b.Next, len(b.elements), letterSuffix))
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	if err := files.WriteAtomic(path, b.encode(refusal.Error())); err != nil {
		return err
	}
	slog.Error("a batch was set aside; see cairn agent dead-letters", "file", path, "error", refusal)
	return nil
}

// list returns the letters' paths and their total size.
func (d deadLetters) list() (paths []string, size int64, err error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; give the agent's folder with --state", err)
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), letterSuffix) {
			paths, size = append(paths, filepath.Join(string(d), entry.Name())), size+info.Size()
		}
	}
	return paths, size, err
}

// each calls visit for each letter, and returns how many there are.
func (d deadLetters) each(visit func(path string, b batch, refusal string) error) (int, error) {
	paths, _, err := d.list()
	for _, path := range paths {
		data, failed := files.ReadText(path)
		if failed == nil {
			var b batch
			var refusal string
			b, refusal, failed = decodeBatch(data)
			if failed == nil {
				failed = visit(path, b, refusal)
			}
		}
		if failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", path, failed))
		}
	}
	return len(paths), err
}

// ListDeadLetters prints a line for each batch that was set aside, and counts them.
func ListDeadLetters(state string, out io.Writer) (int, error) {
	return deadLettersIn(state).each(func(path string, b batch, refusal string) error {
		_, err := fmt.Fprintln(out, terminal.Safe(fmt.Sprintf("%s: %s: %s", path, b, refusal)))
		return err
	})
}

// SendDeadLetters tries each again, and removes those that the server now stores.
func SendDeadLetters(ctx context.Context, s Server, state string) (sent int, err error) {
	c, err := byHand(s, state)
	if err != nil {
		return 0, err
	}
	c.refused = func(_ batch, a answer) error { return a }
	_, err = deadLettersIn(state).each(func(path string, b batch, _ string) error {
		if err := c.deliver(ctx, b); err != nil {
			return err
		}
		sent++
		return os.Remove(path)
	})
	return sent, err
}
