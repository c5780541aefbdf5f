package rule

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/search"
	"cairn/internal/segment/archive"
	"cairn/internal/testkit/trailtest"
)

// The source app leaves its month while the rules are behind, from each place where that month may be.
func TestRulesGoOnThroughAMonthThatHasLostASource(t *testing.T) {
	for _, place := range []string{"rows", "segments", "archive"} {
		t.Run(place, func(t *testing.T) {
			trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) { followThroughADroppedSource(t, tr, place) })
		})
	}
}

func followThroughADroppedSource(t *testing.T, tr *trailtest.Trail, place string) {
	pairs := configure(t, "pairs", `q = "job"`, "count = 2", `window = "1m"`)
	addresses := configure(t, "addresses", `q = "outcome:success ip:192.0.2.0/24"`, `new = "ip"`)
	f := started(t, tr, pairs, addresses)
	send(t, tr, event.ViaHTTP, attempt(0, "pat", "192.0.2.1", "success"))
	tr.Send(trailtest.Jobs("a", 1, 1)...)
	catchUp(t, f)
	send(t, tr, event.ViaHTTP, attempt(1, "pat", "192.0.2.2", "success"))
	tr.Send(trailtest.Jobs("a", 2, 2)...)
	if place != "rows" {
		tr.Seal()
	}
	tr.NextMonth()
	tr.NextMonth()
	tr.Send(trailtest.Element("a", "later", "ls"))

	policy := retention.Policy{Sources: map[string]*int{"agents": nil, "app": new(1)}}
	if place == "archive" {
		f.Archive = &archive.Archive{Place: archive.Folder(t.TempDir()), FileEvents: 1 << 20, FileBytes: 1 << 20}
		policy.Archive, policy.ArchiveAfter = f.Archive, 1
	}
	_, err := retention.Keeper{Policy: policy, Writer: tr.Owner(), Trail: tr.Reader}.Apply(t.Context())
	must(t, err)
	catchUp(t, f)

	// The second job is judged. The second address left before it was, and the first is new again.
	send(t, tr, event.ViaHTTP, attempt(2, "pat", "192.0.2.1", "success"))
	catchUp(t, f)
	got := counts(t, tr)
	if got["pairs"] != 1 || !slices.Equal(slices.Sorted(maps.Values(got)), []int64{1, 2}) {
		t.Errorf("the findings count %v", got)
	}

	view, err := search.NewView(t.Context(), tr.Reader, search.Options{Archive: f.Archive})
	must(t, err)
	var tried []string
	must(t, Try(t.Context(), view, f.rules, nil, nil, func(h Hit) error {
		tried = append(tried, strings.TrimSpace(h.Rule+" "+h.Group))
		return nil
	}))
	slices.Sort(tried)
	if !slices.Equal(tried, []string{"addresses ip:192.0.2.1", "pairs"}) || len(view.DamageWarnings()) > 0 {
		t.Errorf("trying gave %q, with the warnings %+v", tried, view.DamageWarnings())
	}
}
