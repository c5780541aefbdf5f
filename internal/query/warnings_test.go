package query_test

import (
	"strings"
	"testing"

	"cairn/internal/query"
	"cairn/internal/words"
)

func TestWarnings(t *testing.T) {
	for q, want := range map[string]string{
		"acter:a acter:b":                       "did you mean actor:?",
		"Tpye:a":                                "did you mean type:?",
		"hosts:a":                               "did you mean host:?",
		"http://x":                              "put it in quotes",
		`C:\dir`:                                "put it in quotes",
		"-Actor:bob":                            "write NOT Actor:",
		"json:a":                                "give a path",
		"json.args[0]:a":                        "every element",
		"rm or curl":                            "write OR",
		`"a b"c`:                                "with its quotes",
		`"http://x" "or"`:                       "",
		"command not found":                     "",
		"rm Or curl":                            "write OR",
		"uid>999":                               "write uid:>NUMBER",
		"uid >= 1000":                           "write uid:>=NUMBER",
		"status>=400":                           "write json.status:>=NUMBER",
		"json.a.b<5":                            "write json.a.b:<NUMBER",
		"uid=0":                                 "write uid:VALUE",
		"actor!=root":                           "write NOT actor:VALUE",
		`exe=~"a"`:                              `write exe:~"EXPRESSION"`,
		`raw:~"a"`:                              "needs a column or a path",
		`~"a"`:                                  "needs a column or a path",
		"uid:>abc":                              "only a number",
		"uid:> 5":                               "only a number",
		"json.at:<2026-01-05":                   "only a number",
		"ip:10/8":                               "not a range",
		"json.a:10.0.0.0/33":                    "not a range",
		"json.a:::/129":                         "not a range",
		`"uid=0" key=1 2>&1 id > out ~/bin`:     "",
		`uid:">abc" ip:"10.0.0.0/33" exe:~/bin`: "",
		"actor:<unknown> target:10.0.0.1/admin": "",
		`outcome:fail* outcome:"" outcome:*`:    "",
		"actor:a:b raw:c:d":                     "",
	} {
		parsed, err := query.Parse(q)
		if err != nil {
			t.Fatalf("Parse(%q): %v", q, err)
		}
		got := words.Warnings(parsed.Warnings)
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("Parse(%q) warns %q, want %q", q, got, want)
		}
	}
}
