package jsonspan

import (
	"strings"
	"testing"
)

func TestAny(t *testing.T) {
	deep := strings.Repeat("[", MaxDepth-1) + `{"b":1}` + strings.Repeat("]", MaxDepth-1)
	for doc, want := range map[string]bool{
		`{"a":{"b":1}}`:                     true,
		`{"a":{"b":2},"b":1}`:               false,
		`{"a":1}`:                           false,
		`{"a":{"b":{"c":1}}}`:               false,
		`{"a":{"\u0062":[0,[1],2]}}`:        true,
		`[{"a":[0,{"b":1},{"b":2}]}]`:       true,
		`{"a":{"b":1},"a":{}}`:              false,
		`{"a":{"b":2,"b":1}}`:               true,
		`{"a.b":1,"a":{"b":2}}`:             true,
		`{"a.b":1,"a.b":2}`:                 false,
		`{"a-b":1,"a.bc":1,"a.b.c":1}`:      false,
		`{"a":{"b":1}`:                      false,
		`{"a":{"b":1}} x`:                   false,
		`{"a":` + deep[1:len(deep)-1] + `}`: true,
		`{"a":` + deep + `}`:                false,
	} {
		if got := Any([]byte(doc), []string{"a", "b"}, func(v Value) bool { return v.Text() == "1" }); got != want {
			t.Errorf("%.40s: got %t", doc, got)
		}
	}
}
