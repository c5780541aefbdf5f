package search_test

import (
	"flag"
	"log"
	"log/slog"
	"os"
	"testing"

	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

// The properties see the same cases on every run, unless -rapid.seed says otherwise.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(pgtest.Main(m))
}

var must = trailtest.Must
