package export

import (
	"archive/zip"
	"fmt"
	"io"
	"regexp"

	"cairn/internal/search"
	"cairn/internal/source/codeherder"
)

// plainID is an id that is a harmless file name on any system.
var plainID = regexp.MustCompile(`^\w[\w.-]{0,199}$`)

// writeCodeHerder writes the folder that CodeHerder's own checks read. What has no
// place in that goes under other/, by position, so that nothing is left out.
func writeCodeHerder(w io.Writer, records Records) error {
	archive := zip.NewWriter(w)
	taken := map[string]bool{}
	err := records(func(r search.Record) error {
		if r.Kind != "codeherder" || r.IsRedacted() {
			return nil
		}
		name := r.ID + ".json"
		if !plainID.MatchString(r.ID) || taken[name] || r.Type == codeherder.FinalType {
			name = fmt.Sprintf("other/%d.body", r.Position)
		}
		taken[name] = true
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: r.ReceivedAt.Std()})
		if err == nil {
			_, err = file.Write(r.Bytes)
		}
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}
