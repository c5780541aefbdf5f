package bench

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"cairn/internal/testkit/pgtest"
	"cairn/internal/trail"
)

var (
	events       = flag.Int("events", 1_000_000, "how many events each system gets; the long trail has ten times as many")
	victoriaLogs = flag.String("victoria-logs", "", "the program, if it is to be measured")
	otherCairn   = flag.String("other-cairn", "", "another build of Cairn, whose ingest and disk are to be measured in the same run")
)

// results holds each figure by its unit, and then by system.
var results = map[string]map[string]float64{}

func report(b *testing.B, system, unit string, value float64) {
	b.ReportMetric(value, unit)
	if results[unit] == nil {
		results[unit] = map[string]float64{}
	}
	results[unit][system] = value
}

func TestMain(m *testing.M) {
	status := pgtest.Main(m)
	for _, unit := range slices.Sorted(maps.Keys(results)) {
		fmt.Printf("%-44s", unit)
		for _, system := range slices.Sorted(maps.Keys(results[unit])) {
			fmt.Printf("  %s %.1f", system, results[unit][system])
			if base := results[unit]["baseline"]; base > 0 && system != "baseline" {
				fmt.Printf(" (%.2f×)", results[unit][system]/base)
			}
		}
		fmt.Println()
	}
	os.Exit(status)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// bothStores returns a new trail on each store, whose commits reach the disk.
func bothStores(b *testing.B) []trail.Location {
	return []trail.Location{{Data: b.TempDir(), Database: pgtest.Durable(b)}, {Data: b.TempDir()}}
}

func storeName(l trail.Location) string {
	if l.Database == "" {
		return "sqlite"
	}
	return "postgres"
}

func eachStore(b *testing.B, run func(b *testing.B, name string, l trail.Location)) {
	b.Run("postgres", func(b *testing.B) { run(b, "postgres", trail.Location{Data: b.TempDir(), Database: pgtest.Durable(b)}) })
	b.Run("sqlite", func(b *testing.B) { run(b, "sqlite", trail.Location{Data: b.TempDir()}) })
}
