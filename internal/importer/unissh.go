package importer

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"

	"cairn/internal/source/unissh"
)

// exportName is the name that UniSSH gives an export, with its last seq.
var exportName = regexp.MustCompile(`(?i)^unissh-audit-\d+-(\d+)\b`)

// UniSSH adds the entries of one instance's JSON Lines exports.
func (im *Import) UniSSH(instance string, paths []string) error {
	for _, path := range paths {
		var highest int64
		err := im.Lines(path, func(number int, line []byte) error {
			e, err := unissh.ReadLine(instance, line)
			if opening := string(bytes.TrimSpace(line)); highest == 0 && (opening == "[" || opening == "{") {
				return fmt.Errorf("%s is indented JSON, not one entry a line; convert it with jq -c", path)
			} else if err != nil {
				im.Skip(fmt.Sprintf("%s:%d", path, number), err)
				return nil
			}
			highest = max(highest, e.Order)
			return im.Add(path, line, e)
		})
		if err != nil {
			return err
		}
		// Nothing inside an export shows that its download stopped at the end of a line.
		if name := exportName.FindStringSubmatch(filepath.Base(path)); name != nil && highest > 0 {
			if last, _ := strconv.ParseInt(name[1], 10, 64); highest < last {
				im.Skip(path, fmt.Errorf("it ends at seq %d, but its name says %d; download it again", highest, last))
			}
		}
	}
	return nil
}
