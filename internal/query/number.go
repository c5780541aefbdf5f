package query

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
)

// A Comparison passes the numbers on one side of a bound, and a value that is its own text.
type Comparison struct {
	Text string

	bound decimal
	// side is -1 to pass what is below the bound, and 1 to pass what is above it.
	side    int
	orEqual bool
}

// parseComparison reads <, <=, > or >=, and then a number.
func parseComparison(text string) (Comparison, bool) {
	c := Comparison{Text: text}
	switch {
	case strings.HasPrefix(text, "<"):
		c.side = -1
	case strings.HasPrefix(text, ">"):
		c.side = 1
	default:
		return c, false
	}
	number, orEqual := strings.CutPrefix(text[1:], "=")
	bound, ok := parseDecimal(number)
	c.bound, c.orEqual = bound, orEqual
	return c, ok
}

// Match implements Test.
func (c Comparison) Match(value string) bool {
	number, ok := parseDecimal(value)
	if !ok {
		return value == c.Text
	}
	side := number.compare(c.bound)
	return side == c.side || side == 0 && c.orEqual
}

func (Comparison) outline() []Pattern { return nil }

// A decimal is the number sign × 0.digits × 10^exponent. It is kept as text, because a float
// rounds integers past 2^53, and math/big would let a sender's 1e999999999 fill memory.
type decimal struct {
	// sign is -1, 0 or 1.
	sign int
	// digits neither starts nor ends with a zero.
	digits   string
	exponent int64
}

// parseDecimal reads a number in base ten, with an optional sign, fraction and exponent.
func parseDecimal(text string) (decimal, bool) {
	d := decimal{sign: 1}
	if strings.HasPrefix(text, "-") {
		d.sign, text = -1, text[1:]
	} else {
		text = strings.TrimPrefix(text, "+")
	}
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		// An exponent that is out of range becomes the nearest that fits, which leaves room to add to it.
		const bits = 62
		exponent, err := strconv.ParseInt(text[at+1:], 10, bits)
		if errors.Is(err, strconv.ErrSyntax) || !allDigits(strings.TrimLeft(text[at+1:], "+-")) {
			return decimal{}, false
		}
		d.exponent, text = exponent, text[:at]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return decimal{}, false
	}
	significant := strings.TrimLeft(whole+fraction, "0")
	if significant == "" {
		return decimal{}, true
	}
	d.exponent += int64(len(significant) - len(fraction))
	d.digits = strings.TrimRight(significant, "0")
	return d, true
}

func allDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

func (d decimal) compare(other decimal) int {
	if d.sign != other.sign {
		return cmp.Compare(d.sign, other.sign)
	}
	return d.sign * cmp.Or(cmp.Compare(d.exponent, other.exponent), strings.Compare(d.digits, other.digits))
}
