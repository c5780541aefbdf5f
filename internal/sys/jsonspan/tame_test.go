package jsonspan

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"pgregory.net/rapid"

	"cairn/internal/testkit/pgtest"
)

// An empty result stands for nil.
var tamed = map[string]string{
	`{"action":"odd","v":"a\u0000b","k\u0000":1,"half":"\ud83d","literal":"C:\\u0000dir"}`: "{\"action\":\"odd\"," +
		"\"v\":\"a\uFFFDb\",\"k\uFFFD\":1,\"half\":\"\uFFFD\"," + `"literal":"C:\\u0000dir"}`,
	`{"id":9007199254740995,"big":18446744073709551617,"exp":1e308,"over":1e400,"price":2.50}`: `{"id":9007199254740995,` +
		`"big":18446744073709551617,"exp":1e308,"over":1e400,"price":2.50}`,
	`{"actor":"first","actor":"second"}`:     `{"actor":"first","actor":"second"}`,
	`{ "zen": "ok 🚀", "esc": "\u001B\/" }`:   `{ "zen": "ok 🚀", "esc": "\u001B\/" }`,
	byteOrderMark + "[\"\xff\\n\"]":          "[\"\uFFFD\\n\"]",
	`[1e131071, 1e131072, 0.01e131073]`:      `[1e131071, "1e131072", 0.01e131073]`,
	`[1e-16383, 1.0e-16383, 0e-16384]`:       `[1e-16383, "1.0e-16383", "0e-16384"]`,
	`[0e1073741822, 0e99999999999999999999]`: `[0e1073741822, "0e99999999999999999999"]`,
	nested(maxTameDepth):                     nested(maxTameDepth),
	nested(maxTameDepth + 1):                 "",
	"":                                       "",
	`{"a":1`:                                 "",
	"1 2":                                    "",
}

func TestTame(t *testing.T) {
	for doc, want := range tamed {
		if got := Tame([]byte(doc)); string(got) != want || (got == nil) != (want == "") {
			t.Errorf("Tame(%.100q) = %.100q, want %.100q", doc, got, want)
		}
	}
	if Tame(bytes.Repeat([]byte("1"), maxTameSize+1)) != nil {
		t.Error("tamed a document over the size limit")
	}
}

func TestPostgreSQLAcceptsWhatIsTamed(t *testing.T) {
	conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	ctx := t.Context()

	// What jsonb takes as it is must also mean the same once tamed.
	check := func(t interface{ Fatalf(string, ...any) }, doc []byte) {
		tame := Tame(doc)
		if _, err := conn.Exec(ctx, "SELECT $1::text::jsonb", string(tame)); err != nil {
			t.Fatalf("%.200q, tamed to %.200q: %v", doc, tame, err)
		}
		var same bool
		var refused *pgconn.PgError
		err := conn.QueryRow(ctx, "SELECT $1::text::jsonb = $2::text::jsonb", string(doc), string(tame)).Scan(&same)
		if !same && !errors.As(err, &refused) {
			t.Fatalf("%.200q was needlessly changed to %.200q: %v", doc, tame, err)
		}
	}
	t.Run("cases", func(t *testing.T) {
		for doc, want := range tamed {
			if want != "" {
				check(t, []byte(doc))
			}
		}
		for _, extra := range []int{0, 1} {
			check(t, []byte(strings.Repeat("9", maxWholeDigits+extra)))
			check(t, []byte("0."+strings.Repeat("0", maxFractionDigits+extra)))
		}
	})
	t.Run("JSONTestSuite", func(t *testing.T) {
		for name, doc := range suite(t) {
			if Tame(doc) != nil {
				check(t, doc)
			} else if name[0] == 'y' {
				t.Errorf("%s was refused", name)
			}
		}
	})
	t.Run("generated", rapid.MakeCheck(func(t *rapid.T) { check(t, []byte(drawJSON(t, 2))) }))
}
