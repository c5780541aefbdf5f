package export

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/search"
)

func write(name string, end error, records ...search.Record) ([]byte, error) {
	var out bytes.Buffer
	err := formats[name].Write(&out, func(visit func(search.Record) error) error {
		for _, r := range records {
			if err := visit(r); err != nil {
				return err
			}
		}
		return end
	})
	return out.Bytes(), err
}

func TestJSONKeepsAnyBytesAndDrivesNoTerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		raw := rapid.OneOf(rapid.SliceOf(rapid.Byte()), rapid.Just([]byte(text))).Draw(t, "raw")
		line := JSON(search.Record{Event: &event.Event{Text: text}, Bytes: raw})
		var got struct {
			Text, Raw string
			Base64    []byte `json:"raw_base64"`
		}
		if err := json.Unmarshal(line, &got); err != nil || got.Text != text || got.Raw+string(got.Base64) != string(raw) {
			t.Fatalf("got %s, %v", line, err)
		}
		if bytes.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("got %q", line)
		}
	})
}

func TestCellsStayText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "@bob": "'@bob", " +1": "' +1", "-2": "'-2", "\t=1": `\t=1`, "a;=1": "a;'=1",
		"rm -rf \"é\", x": "rm -rf \"é\", x", "\x1b[2J\n": `\x1b[2J\n`,
	} {
		out, _ := write("csv", nil, search.Record{Event: &event.Event{Text: text}})
		rows, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
		if err != nil || len(rows) != 2 || rows[0][15] != "text" || rows[1][15] != want {
			t.Errorf("got %q, %v", rows, err)
		}
	}
}

func TestCodeHerderNames(t *testing.T) {
	var records []search.Record
	for i, id := range []string{"a-1", "a-1", "../b", "", "linux"} {
		records = append(records, search.Record{Event: &event.Event{Position: int64(i), ID: id}, Kind: "codeherder"})
	}
	records[4].Kind = "corvo"
	out, _ := write("codeherder", nil, records...)
	archive, err := zip.NewReader(bytes.NewReader(out), int64(len(out)))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	if want := "a-1.json other/1.body other/2.body other/3.body"; strings.Join(names, " ") != want {
		t.Errorf("got %q", names)
	}
}

func TestAFailureIsPassedOn(t *testing.T) {
	broken := fmt.Errorf("broken")
	for _, name := range []string{"jsonl", "csv", "codeherder"} {
		if _, err := write(name, broken); !errors.Is(err, broken) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
