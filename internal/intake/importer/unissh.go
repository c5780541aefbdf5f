package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"

	"cairn/internal/source/unissh"
)

// exportName is the name that UniSSH gives an export, with its first and last seq.
var exportName = regexp.MustCompile(`(?i)^unissh-audit-(\d+)-(\d+)\b`)

// UniSSH adds the entries of one instance's JSON Lines exports.
func (im *Import) UniSSH(instance string, paths []string) error {
	for _, path := range paths {
		var lowest, highest int64
		err := im.Lines(path, func(number int, line []byte) error {
			e, err := unissh.ReadLine(instance, line)
			if opening := string(bytes.TrimSpace(line)); highest == 0 && (opening == "[" || opening == "{") {
				return fmt.Errorf("%s is indented JSON, not one entry a line; convert it with jq -c", path)
			} else if err != nil {
				im.Skip(fmt.Sprintf("%s:%d", path, number), err)
				return nil
			}
			lowest = min(cmp.Or(lowest, e.Order), e.Order)
			highest = max(highest, e.Order)
			return im.Add(path, line, e)
		})
		if err != nil {
			return err
		}
		// Nothing inside an export shows that whole lines were lost from either end.
		if name := exportName.FindStringSubmatch(filepath.Base(path)); name != nil && highest > 0 {
			if first, _ := strconv.ParseInt(name[1], 10, 64); lowest > max(first, 1) {
				im.Skip(path, fmt.Errorf("it starts at seq %d, but its name says %d; download it again", lowest, first))
			}
			if last, _ := strconv.ParseInt(name[2], 10, 64); highest < last {
				im.Skip(path, fmt.Errorf("it ends at seq %d, but its name says %d; download it again", highest, last))
			}
		}
	}
	return nil
}
