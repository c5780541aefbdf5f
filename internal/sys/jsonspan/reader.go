package jsonspan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that is read. The decoder fixes it.
const MaxDepth = 10_000

// ErrTooDeep is wrapped by the error for a document nested past MaxDepth.
var ErrTooDeep = errors.New("the JSON is nested more than 10,000 deep")

const (
	byteOrderMark = "\xEF\xBB\xBF"
	whiteSpace    = " \t\r\n"
)

var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// A reader is a decoder over one document. The decoder reads a bytes.Buffer in
// place and never writes to it; any other io.Reader would be copied.
type reader struct {
	jsontext.Decoder
	input   bytes.Buffer
	doc     []byte
	skipped int    // the length of the byte order mark, which the decoder never sees
	name    []byte // room for unescaping a name
}

var readers = sync.Pool{New: func() any {
	r := new(reader)
	r.Reset(&r.input, lenient...)
	return r
}}

func newReader(doc []byte) *reader {
	r := readers.Get().(*reader)
	text := bytes.TrimPrefix(doc, []byte(byteOrderMark))
	r.doc, r.skipped, r.input = doc, len(doc)-len(text), *bytes.NewBuffer(text)
	return r
}

// release drops every reference to the document, so that the pool does not keep
// a large body alive.
func (r *reader) release() {
	const keep = 1 << 10
	if cap(r.name) > keep {
		r.name = nil
	}
	r.doc, r.input = nil, bytes.Buffer{}
	r.Reset(&r.input, lenient...)
	readers.Put(r)
}

// offset is the index in doc just past the last thing read.
func (r *reader) offset() int { return r.skipped + int(r.InputOffset()) }

// readName returns the text of a member's name, valid until the next call.
func (r *reader) readName() ([]byte, error) {
	quoted, err := r.ReadValue()
	if err != nil {
		return nil, err
	}
	inner := unwrap(quoted)
	if isVerbatim(inner) {
		return inner, nil
	}
	r.name = appendUnescaped(r.name[:0], inner, replaceFlaws)
	return r.name, nil
}

// finish checks that only white space is left.
func (r *reader) finish() error {
	if rest := bytes.TrimLeft(r.doc[r.offset():], whiteSpace); len(rest) > 0 {
		return fmt.Errorf("more follows the end of the JSON, at byte %d", len(r.doc)-len(rest))
	}
	return nil
}

// explain rewords a decoder's error for the operator of a sender. It leaves out
// the path to the fault, which the sender could make as long as it likes.
func (r *reader) explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the body is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the JSON ends early, at byte %d", len(r.doc))
	case !errors.As(err, &syntax):
		return fmt.Errorf("the JSON cannot be read past byte %d", r.offset())
	}
	at := r.skipped + int(syntax.ByteOffset)
	if syntax.Err.Error() == "exceeded max depth" { // the decoder does not export this error
		return fmt.Errorf("%w, at byte %d", ErrTooDeep, at)
	}
	return fmt.Errorf("not JSON at byte %d: %w", at, syntax.Err)
}

// unexpected reports that the next value, called subject, is not of the wanted
// kind. It reads the value first, so that "nonsense" is not taken for null.
func (r *reader) unexpected(subject, wanted string) error {
	v, err := r.ReadValue()
	if err != nil {
		return r.explain(err)
	}
	return fmt.Errorf("%s is %s, not %s, at byte %d", subject, kindNames[Value(v).Kind()], wanted, r.offset()-len(v))
}

var kindNames = map[byte]string{
	'"': "a string", '0': "a number", '{': "an object", '[': "an array", 't': "true", 'f': "false", 'n': "null",
}
