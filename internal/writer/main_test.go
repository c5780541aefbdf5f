package writer_test

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"testing"
	"time"

	"go.uber.org/goleak"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/corvo"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	// The command line is parsed later, and overrides these.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	code := pgtest.Main(m)
	if err := goleak.Find(); code == 0 && err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

const day = 24 * time.Hour

var (
	must    = trailtest.Must
	element = trailtest.Element
	jobs    = trailtest.Jobs
	host    = event.SenderKey{Source: "agents", Sender: "h"}
)

func each(t *testing.T, test func(*testing.T, *trailtest.Trail)) {
	t.Parallel()
	trailtest.Each(t, test)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func result(stored, duplicates int) writer.Result {
	return writer.Result{Stored: stored, Duplicates: duplicates}
}

// column returns one value from each match of q.
func column[T any](tr *trailtest.Trail, q string, value func(event.Event) T) (values []T) {
	for _, e := range tr.Events(q) {
		values = append(values, value(e))
	}
	return values
}

func ids(tr *trailtest.Trail) []string {
	return column(tr, "source:agents", func(e event.Event) string { return e.ID })
}

type checker func(source.State, source.Arrival) []source.Report

func (checker) Needs(source.Arrival) []string { return nil }

func (c checker) Check(s source.State, a source.Arrival) []source.Report { return c(s, a) }

type checkedKind struct {
	corvo.Kind
	checker checker
}

func (k checkedKind) Checker() source.Checker { return k.checker }

func checked(tr *trailtest.Trail, c checker, elements ...string) *writer.Batch {
	return tr.Prepare(checkedKind{checker: c}, &event.Delivery{Source: "agents", Via: event.ViaHTTP, Body: trailtest.Array(elements...)})
}
