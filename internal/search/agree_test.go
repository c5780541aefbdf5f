package search_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

type request = search.Request

// Both stores must answer as the matcher does, from rows and then from segments.
func TestEveryAnswerAgreesWithTheMatcher(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		now := tr.Now()
		fillAwkwardly(tr)
		tr.MustVerify()
		o := &oracle{t: t, trail: tr}
		for _, prepare := range []func(){func() {}, tr.Seal} {
			prepare()
			o.catchUp()
			view := tr.View()
			rapid.Check(t, func(t *rapid.T) {
				r := anyRequest(t, now)
				checkAll(t, view, r, matching(r, o.all))
			})
		}
	})
}

func TestAScannedHistogramIsExactWhenItsGrainCoarsens(t *testing.T) {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	var elements []string
	for i := range 700 {
		elements = append(elements, fmt.Sprintf(`{"host":"h","event":{"@timestamp":%q}}`, noon.Add(time.Duration(i)*1237*time.Second)))
	}
	tr.Send(elements...)
	rapid.Check(t, func(rt *rapid.T) {
		to := noon.Add(time.Duration(rapid.IntRange(0, 700*1237).Draw(rt, "seconds")) * time.Second)
		want := slices.DeleteFunc(tr.Events(""), func(e event.Event) bool { return e.OccurredAt >= to })
		buckets := rapid.SampledFrom([]int{1, 4, 12, 60}).Draw(rt, "buckets")
		checkHistogram(rt, tr.View(), request{Query: parse(t, "raw:host"), Clock: event.Occurred, To: &to}, want, buckets)
	})
}

// The same requests are put to a trail of odd events at three stages of its life. They are many,
// so most are only counted.
func TestNoAnswerDependsOnWhereEventsAreKept(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		seed, requests := *oddSeed, 60
		if tr.Location.Database != "" {
			seed, requests = seed+1, 20
		}
		g := newOdd(t, seed, tr)
		o := &oracle{t: t, trail: tr}
		options := search.Options{}
		ask := func(stage string) {
			o.catchUp()
			questions := newOdd(t, seed, tr)
			questions.began = g.began
			for i := range requests {
				text, r := questions.request(int64(len(o.all)))
				options.Scope = []search.Scope{{}, {}, limited}[i%3]
				view := viewWith(t, tr, options)
				named := labelled{t, fmt.Sprintf("%s, request %d, %q", stage, i, text)}
				want := matching(r, within(options.Scope, o.all))
				checkCount(named, view, r, want)
				if i%10 == 0 {
					checkAll(named, view, r, want)
				}
				checkNoDamage(named, view, r)
			}
		}

		// One large group spans several blocks and pages, and has too many values and paths.
		g.send("bulk", 4600)
		g.sendManyPaths("app")
		g.sendMixed(6)
		tr.NextMonth()
		g.sendMixed(4)
		ask("as rows")

		tr.Seal()
		tr.NextMonth()
		for range 3 {
			g.sendMixed(3)
			o.catchUp()
			_, err := tr.Sealer(1+g.Int64N(400)).SealNext(t.Context(), math.MaxInt64)
			must(t, err)
		}
		g.sendMixed(3)
		ask("sealed")

		engine, keeper := shelve(t, tr)
		apply(t, keeper)
		options.Archive = engine.Archive
		if len(tr.Events("source:bulk")) > 0 {
			t.Fatal("the first month was not archived")
		}
		g.send("app", 2*store.RowWindow)
		ask("archived")
	})
}

// A JSON term is answered from the index alone, so this tries every path with every value.
func TestTheIndexReadsJSONAsTheMatcherDoes(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	g := newOdd(t, *oddSeed, tr)
	g.send("app", 400)
	g.send("other", 200)
	g.sendManyPaths("other")
	g.send("other", 200)
	g.sendPrivate(100)
	o := &oracle{t: t, trail: tr}
	o.catchUp()
	tr.Seal()
	o.catchUp()
	view, visible := viewWith(t, tr, search.Options{Scope: limited}), within(limited, o.all)
	for _, path := range oddPaths {
		for _, value := range oddValues {
			text := "json." + path + ":" + value
			r := request{Query: parse(t, text), Clock: event.Occurred}
			checkCount(labelled{t, text}, view, r, matching(r, visible))
		}
	}
	checkNoDamage(t, view, request{Query: parse(t, "")})
}
