package auditd

import "bytes"

// A hole is a run of NUL bytes. logrotate's copytruncate leaves one before the first line of
// a file. A crash leaves one where the last writes should be, often in the middle of a line,
// and the next record follows it with no line ending between. auditd itself writes no NUL.

// beforeHole returns the part of a line that was written before any hole.
func beforeHole(line []byte) []byte {
	if i := bytes.IndexByte(line, 0); i >= 0 {
		return line[:i]
	}
	return line
}

// afterHoles returns the records that follow the holes in a line. whole is true if the line
// holds nothing but those records and holes.
func afterHoles(line []byte) (records [][]byte, whole bool) {
	start := beforeHole(line)
	whole = len(bytes.TrimSpace(start)) == 0
	for rest := line[len(start):]; len(rest) > 0; {
		rest = bytes.TrimLeft(rest, "\x00")
		piece := beforeHole(rest)
		rest = rest[len(piece):]
		if _, ok := parseHeader(piece); ok {
			records = append(records, piece)
		} else if len(bytes.TrimSpace(piece)) > 0 {
			whole = false
		}
	}
	return records, whole
}

// firstHeader returns the header of the first record in a line, which may follow a hole.
func firstHeader(line []byte) (header, bool) {
	if h, ok := parseHeader(line); ok {
		return h, true
	}
	if records, _ := afterHoles(line); len(records) > 0 {
		return parseHeader(records[0])
	}
	return header{}, false
}

// Blank reports whether a line has nothing but holes and white space.
func Blank(line []byte) bool { return len(bytes.Trim(line, "\x00 \t\r\n")) == 0 }
