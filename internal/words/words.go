// Package words turns facts into English. The rest of Cairn passes typed values, such as a
// finding's evidence or a result of verify, and calls this package where a person will read them.
package words

import "strconv"

// Plural returns n with the right one of two phrases: "1 entry is", "2 entries are".
func Plural[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.FormatInt(int64(n), 10) + " " + many
}
