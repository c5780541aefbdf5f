package auth

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFollowerTakesOnlyAFileThatIsSteadyAndGood(t *testing.T) {
	dir := t.TempDir()
	if _, err := Setup(dir, nil); err != nil {
		t.Fatal(err)
	}
	path, f := filepath.Join(dir, FileName), Follow(dir)
	whole, _ := os.ReadFile(path)
	const nothing, fault = -1, -2
	for i, step := range []struct {
		content string
		want    int // tokens
	}{
		{string(whole), nothing}, {string(whole), 3}, {string(whole), nothing},
		{"", nothing}, {string(whole), nothing}, {string(whole), nothing}, // an editor, caught half-way
		{"[[token", nothing}, {"[[token", fault}, {"[[token", nothing},
		{"", nothing}, {"", 0},
	} {
		if err := os.WriteFile(path, []byte(step.content), 0o600); err != nil {
			t.Fatal(err)
		}
		got := nothing
		if tokens, err := f.Poll(); err != nil {
			got = fault
		} else if tokens != nil {
			got = len(tokens.All())
		}
		if got != step.want {
			t.Errorf("step %d: got %d, want %d", i, got, step.want)
		}
	}
}
