package trail_test

import (
	"os"
	"testing"

	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var must = trailtest.Must
