package auth

import (
	"bytes"
	"path/filepath"

	"cairn/internal/sys/files"
)

// A Follower notices changes of the token file. It goes by the file's content, since
// its time and size can stay the same. It is not for concurrent use.
type Follower struct {
	path string
	// seen is what the last look found, and taken what was last parsed.
	seen, taken []byte
	hasTaken    bool
}

// Follow returns a Follower of the token file in a data directory.
func Follow(dir string) *Follower { return &Follower{path: filepath.Join(dir, FileName)} }

// Read returns the tokens that the file holds now.
func (f *Follower) Read() (*Tokens, error) {
	text, err := files.ReadText(f.path)
	if err != nil {
		return nil, err
	}
	return f.take(text)
}

// Poll returns the tokens once two calls in a row have found the same new content, and
// otherwise nil. An editor may empty the file before it fills it, and one look at that
// moment would revoke every token.
func (f *Follower) Poll() (*Tokens, error) {
	text, err := files.ReadText(f.path)
	if err != nil {
		return nil, err
	}
	steady := f.seen != nil && bytes.Equal(text, f.seen)
	f.seen = append([]byte{}, text...)
	if !steady || f.hasTaken && bytes.Equal(text, f.taken) {
		return nil, nil
	}
	return f.take(text)
}

func (f *Follower) take(text []byte) (*Tokens, error) {
	f.taken, f.hasTaken = text, true
	_, tokens, err := parseFile(f.path, text)
	return tokens, err
}
