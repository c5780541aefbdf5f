package e2e

import (
	"path/filepath"
	"testing"
)

func TestCompletionInBash(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	for typed, want := range map[string]string{
		"ver": "verify version", "import a": "auditd", "verify --ch": "--checkpoint", "search --clock ''": "occurred received",
		"serve --data s": "", "comp": "completion",
	} {
		script := "PATH=" + filepath.Dir(binary) + "; source <(cairn completion bash); COMP_WORDS=(cairn " + typed +
			"); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cairn; printf %s \"${COMPREPLY[*]}\""
		if got, err := s.command(t.Context(), "bash", "-c", script).CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", typed, got, err)
		}
	}
	Contains(t, s.Run(0, "version"), "cairn ", "built with go1.")
}
