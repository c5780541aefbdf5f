package report

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/writer/watch"
)

// Outages lists Cairn's own, oldest first. Their events are under the ledger, so those
// have the last word; the writer's list speaks for the months that have left.
func Outages(ctx context.Context, trail *store.Reader) ([]watch.Outage, error) {
	states, err := trail.States(ctx, []store.StateKey{{SenderKey: watch.Own, Key: watch.OutagesKey}})
	if err != nil {
		return nil, err
	}
	byID := map[int64]watch.Outage{}
	for _, s := range states {
		for _, o := range check.Load[[]watch.Outage](check.Memory{s.Key: s.Value}, s.Key) {
			byID[o.ID] = o
		}
	}
	events, err := trail.OutageEvents(ctx)
	if err != nil {
		return nil, err
	}
	told := make([]watch.Outage, len(events))
	err = trail.EachBytes(ctx, events, func(i int, bytes []byte, _ *store.Delivery, _ error) error {
		_ = json.Unmarshal(bytes, &told[i]) // damage is for verify to find
		return nil
	})
	for _, o := range told {
		// An explanation may have left with its month, while the outage's own is held.
		if listed := byID[o.ID]; o.ExplainedAt == 0 {
			o.Cause, o.Remedy, o.ExplainedBy, o.ExplainedAt = listed.Cause, listed.Remedy, listed.ExplainedBy, listed.ExplainedAt
		}
		if o.End != 0 {
			byID[o.ID] = o
		}
	}
	outages := slices.AppendSeq([]watch.Outage{}, maps.Values(byID))
	slices.SortFunc(outages, func(a, b watch.Outage) int { return cmp.Compare(a.ID, b.ID) })
	return outages, err
}
