package jsonspan_test

import (
	"fmt"
	"strings"
	"testing"

	"cairn/internal/sys/jsonspan"
)

func TestMembers(t *testing.T) {
	doc := []byte("\xEF\xBB\xBF { \"a\\u0062\" : [1, 2] , \"c\":{\"d\":null} }\n")
	var got []string
	err := jsonspan.Members(doc, func(name string, start int, v jsonspan.Value) {
		got = append(got, fmt.Sprintf("%s=%s", name, doc[start:start+len(v)]))
	})
	if want := `ab=[1, 2] c={"d":null}`; err != nil || strings.Join(got, " ") != want {
		t.Errorf("got %q, %v", got, err)
	}
}
