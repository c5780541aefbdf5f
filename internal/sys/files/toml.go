package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// DecodeTOML decodes text, which was read from path, into v. A key that v has
// no field for is an error. Errors give the file and line but do not quote it,
// since a misplaced secret would end up in a log.
func DecodeTOML(path string, text []byte, v any) error {
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(v)
	if err == nil {
		return nil
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var errs []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			errs = append(errs, fmt.Errorf("%s:%d: unknown key %q; correct its spelling or remove it",
				path, line, strings.Join(e.Key(), ".")))
		}
		return errors.Join(errs...)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fmt.Errorf("%s:%d: %s; correct that line", path, line, cause(bad))
	}
	return fmt.Errorf("%s: %w; correct the file", path, err)
}

var wrongType = regexp.MustCompile(`^cannot decode TOML ([a-z ]+) into `)

// cause names the key where the library would name a Go struct field.
func cause(e *toml.DecodeError) string {
	message := strings.TrimPrefix(e.Error(), "toml: ")
	if m := wrongType.FindStringSubmatch(message); m != nil && len(e.Key()) > 0 {
		return fmt.Sprintf("%q cannot be a TOML %s", strings.Join(e.Key(), "."), m[1])
	}
	return message
}
