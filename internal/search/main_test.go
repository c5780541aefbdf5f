package search_test

import (
	"os"
	"testing"

	"cairn/internal/pgtest"
	"cairn/internal/trailtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var must = trailtest.Must
