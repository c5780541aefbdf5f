package store_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var must = trailtest.Must

func TestNarrowQuestionsDoNotScanTheTrail(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		start := tr.Now()
		for i := range 200 {
			var elements []string
			for n := range 30 {
				elements = append(elements, fmt.Sprintf(`{"host":"h%d","event":{"@timestamp":%q,"user":{"ids":{"auid":"%[1]d"}}}}`, i, start.Add(-time.Duration(i*30+n)*time.Minute)))
			}
			tr.Send(elements...)
			tr.Advance(time.Minute)
		}
		explain, scans := "explain query plan ", sqliteScans
		if tr.Location.Database != "" {
			explain, scans = "explain (analyze, costs off, timing off) ", postgresScans
			tr.Tamper("analyze")
		}
		// Each question is about a hundredth of the trail. The last shows that a scan is noticed.
		for _, test := range []struct {
			q     string
			clock store.Clock
			from  time.Duration
			scans bool
		}{
			{"actor:77", store.Occurred, 0, false}, {"auid:77", store.Occurred, 0, false}, {"sender:h77 NOT source:cairn", store.Occurred, 0, false},
			{"actor:77", store.Received, 0, false}, {"auid:77", store.Received, 0, false}, {"sender:h77", store.Received, 0, false},
			{"", store.Received, 77 * time.Minute, false}, {"word", store.Received, 77 * time.Minute, false},
			{"word", store.Occurred, 0, true},
		} {
			parsed, err := query.Parse(test.q)
			must(t, err)
			f := store.Filter{Where: parsed.Root, Clock: test.clock}
			if test.from != 0 {
				f.From, f.To = new(start.Add(test.from)), new(start.Add(test.from+2*time.Minute))
			}
			r := tr.Reader.Spy(func(text string, args []any) {
				if strings.Contains(text, "epoch") {
					return // This one asks which positions are signed.
				}
				if plan := planOf(t, tr, explain+text, args); scans(plan) != test.scans {
					t.Errorf("%+v: %s\n%s", test, text, plan)
				}
			})
			must(t, r.Newest(t.Context(), f, nil, 101, func(*event.Event) error { return nil }))
			_, err = r.Count(t.Context(), f)
			must(t, err)
			_, err = r.Top(t.Context(), f, store.RolledUp[1:], 10)
			must(t, err)
			_, err = r.CountBy(t.Context(), f, 0, 1e6)
			must(t, err)
			_, _, _ = r.Extent(t.Context(), f, false) // there may be none
		}
	})
}

// planOf returns the last column of each row.
func planOf(t *testing.T, tr *trailtest.Trail, text string, args []any) string {
	rows, err := tr.Store.DB.QueryContext(t.Context(), text, args...)
	must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(t, err)
	var line string
	var lines []string
	dest := []any{new(any), new(any), new(any), &line}
	for rows.Next() {
		must(t, rows.Scan(dest[len(dest)-len(columns):]...))
		lines = append(lines, line)
	}
	must(t, rows.Err())
	return strings.Join(lines, "\n")
}

// A SEARCH with no condition in brackets is a scan that hopes to stop early.
var sqliteScans = regexp.MustCompile(`(?m)SCAN (audit_event|delivery)|SEARCH audit_event[^(\n]*$`).MatchString

var rowsRead = regexp.MustCompile(`(?:on audit_event.* rows=|Rows Removed by Filter: )(\d+)`)

// postgresScans goes by the rows that were read, since an index can be scanned too.
func postgresScans(plan string) bool {
	for _, m := range rowsRead.FindAllStringSubmatch(plan, -1) {
		if n, _ := strconv.Atoi(m[1]); n > 600 {
			return true
		}
	}
	return false
}
