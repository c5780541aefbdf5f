package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/testkit/testenv"
)

func TestFirstRun(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		testenv.Missing(t, "curl")
	}
	s := NewServer(t, "")
	s.Env, s.Dir = nil, filepath.Join(s.Dir, "it's a $folder")
	must(t, os.Mkdir(s.Dir, 0o700))
	s.Start()
	lines := regexp.MustCompile(`(?m)^  curl .*`).FindAllString(s.Output(), -1)
	out, err := s.command(t.Context(), "sh", "-ec", strings.Join(lines, "\n")).Output()
	must(t, err)
	Contains(t, string(out), `"text":"echo hello"`)

	must(t, filepath.Walk(s.Location().Data, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
	if strings.Contains(s.Output(), "cairn_ingest_") {
		t.Error("a secret was printed")
	}
	s.Stop()
	Contains(t, s.Run(0, "verify"), verified(3)) // the event, the search for it, and the stop
}

func TestMainJob(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		s.Start()
		var recorded []string
		for _, line := range testenv.RecordedEvents(t) {
			recorded = append(recorded, string(line))
		}
		for batch := range slices.Chunk(recorded, 500) {
			s.Send(batch...)
		}
		s.Send(recorded...)
		Contains(t, s.Get("/api/count?q=source:agents"), `"count":2936,`)

		// The kernel cuts a process title short, so only the arguments hold this word.
		type page struct{ Events []event.Event }
		long := GetJSON[page](s, "/api/events?q=offsite-destination-at-the-very-end").Events
		if len(long) == 0 || len(long[0].Text) <= 128 {
			t.Fatalf("found %+v", long)
		}
		position := long[0].Position
		if raw := s.Get(fmt.Sprintf("/api/events/%d/raw", position)); raw != recorded[position-atStart] {
			t.Errorf("position %d holds %.200s", position, raw)
		}
		s.Write("kept", s.Get("/api/checkpoint"))
		key := s.Get("/api/key")
		s.Stop() // which stores the records of the three reads, and of the stop
		Contains(t, s.Run(0, "verify", "--checkpoint", "kept", "--key", key), verified(2940))

		store, err := s.Location().OpenAppender(t.Context())
		must(t, err)
		defer store.Close()
		_, err = store.DB.ExecContext(t.Context(), "update audit_event set text = 'ls' where position = $1", position)
		must(t, err)
		Contains(t, s.Run(1, "verify"), fmt.Sprintf("position %d: changed", position), fmt.Sprint(atStart+2939, " events match"))
	})
}
