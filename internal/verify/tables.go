package verify

import (
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// checkTables compares the side tables with their signed index. It also looks for an open
// finding about them, in the signed events.
func (v *verifier) checkTables() (err error) {
	v.report.Open = slices.DeleteFunc(v.report.Open, func(f event.Finding) bool {
		if f.SenderKey == store.TablesSubject {
			v.report.Tampered = &f
		}
		return f.SenderKey == store.TablesSubject
	})
	// An older one is left open only if its row was lost for good, and the newer one names that.
	for _, f := range v.findings {
		if f.SenderKey == store.TablesSubject && v.report.Tampered != nil && f.ID > v.report.Tampered.ID {
			v.report.Tampered = nil
		}
	}
	if v.MaybeUnindexed {
		indexed, err := v.Trail.EverIndexed(v.ctx)
		if err != nil || !indexed {
			v.report.Unindexed = true
			return err
		}
	}
	v.report.Mismatches, err = v.Trail.Audit(v.ctx, v.Key)
	return err
}

// abandoned reports whether position lies between two epochs, or before the oldest that can
// be followed. What is stored there was left behind at a break, and is in no answer.
func abandoned(epochs []epoch, position int64) bool {
	last := epochs[len(epochs)-1]
	covered := slices.ContainsFunc(epochs, func(e epoch) bool { return e.Start <= position && position < e.End() })
	return !covered && position >= 0 && position < last.Start
}

// checkDeliveries looks for deliveries that hold no event. Those that do were checked with
// their events.
func (v *verifier) checkDeliveries(epochs []epoch) error {
	end, err := v.Trail.End(v.ctx)
	if err != nil {
		return err
	}
	// A delivery whose first event is gone or changed has been named already.
	named := slices.Clone(v.report.Damage)
	return v.Trail.EachOrphanDelivery(v.ctx, func(position int64) {
		unlisted := v.report.More.Positions > 0 && position >= 0 && position < end
		if !covers(named, position) && !unlisted && !v.away(position) && !abandoned(epochs, position) {
			v.report.damage(StrayDelivery, position, position)
		}
	})
}

// checkJSONB covers PostgreSQL's copy of each event, which people query with psql.
func (v *verifier) checkJSONB(epochs []epoch) error {
	named := slices.Clone(v.report.Damage)
	for _, e := range epochs {
		for _, part := range v.present(e.Start, e.End()) {
			err := v.Trail.EachWrongJSONB(v.ctx, part.from, part.to, func(position int64) {
				if !covers(named, position) {
					v.report.damage(BadJSONB, position, position)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func covers(damage []Damage, position int64) bool {
	return slices.ContainsFunc(damage, func(d Damage) bool { return d.First <= position && position <= d.Last })
}

// checkTiles covers the tiles that no event was checked against: those beyond a checkpoint,
// and those of the months that are away.
func (v *verifier) checkTiles(epochs []epoch, counts []store.TileCount) error {
	for _, count := range counts {
		i := slices.IndexFunc(epochs, func(e epoch) bool { return e.Start == count.Epoch })
		// A break for a bad head leaves the tiles of that head behind.
		spoilt := i >= 0 && i+1 < len(epochs) && epochs[i+1].broken.Reason != ledger.KeyReplaced && epochs[i+1].Start > epochs[i].End()
		if spoilt || i < 0 && abandoned(epochs, count.Epoch) {
			continue
		}
		var tiles, bytes int64
		if i >= 0 {
			tiles, bytes = ledger.TilesAt(epochs[i].Size, count.Level)
		}
		if count.First < 0 || count.Last >= tiles || count.Bytes > bytes {
			v.report.problem("the tile table holds hashes that no checkpoint covers, at level %d of the epoch at position %d", count.Level, count.Epoch)
		}
	}
	for _, e := range epochs {
		if err := v.checkDepartedTiles(e); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) checkDepartedTiles(e epoch) error {
	leaves, err := ledger.OpenLeaves(e.Checkpoint, v.Trail.Tiles(v.ctx, e.Start))
	if err != nil {
		return err
	}
	for _, m := range v.custody.Removed {
		// The archive's events are checked against their tiles, if it is at hand.
		if !m.Absent() || m.Files != nil && v.Archive != nil {
			continue
		}
		for position := max(m.First, e.Start); position <= min(m.Last, e.End()-1); position++ {
			_, signed, err := leaves.At(position - e.Start)
			if err != nil {
				return err
			}
			if !signed {
				v.report.damage(BadTiles, position, position)
			}
		}
	}
	return nil
}
