package codeherder

import (
	"slices"

	"cairn/internal/source/check"
)

// maxBodies bounds the hashes kept for one id. Two are already a finding.
const maxBodies = 8

// addBody notes that a body has arrived under id.
func (sub *subscription) addBody(id string, when dating, b body) {
	sub.change(id, func(d *delivery) {
		sub.giveSlot(d, when)
		if len(d.Bodies) < maxBodies && !slices.Contains(d.Bodies, b) {
			sub.Rivals += int64(min(len(d.Bodies), 1))
			d.Bodies = append(d.Bodies, b)
		}
	})
}

func (sub *subscription) giveSlot(d *delivery, when dating) {
	if d.Slot == 0 {
		d.Slot = when.minute()<<slotBits | sub.Slots
		sub.Slots++
	}
}

// change edits a delivery, and brings the head's sets into line with the result.
func (sub *subscription) change(id string, edit func(*delivery)) {
	d := check.Load[delivery](sub.state, deliveryKey(id))
	wasNamed := d.named()
	sub.markAbsent(&d, "")
	edit(&d)
	sub.markAbsent(&d, id)
	if d.Slot != 0 {
		sub.Waiting.Set(d.Slot, d.waiting())
		sub.Altered.Set(d.Slot, d.altered())
		sub.Resaved.Set(d.Slot, d.resaved())
		sub.Rejected.Set(d.Slot, d.Flaw != "")
	}
	if named := d.named(); named && !wasNamed {
		sub.state.Set(slotKey(d.Slot), []byte(id))
	} else if wasNamed && !named {
		sub.state.Set(slotKey(d.Slot), nil)
	}
	check.Save(sub.state, deliveryKey(id), d)
}

// markAbsent enters the listings of a delivery with no body under id, or takes
// them out if id is empty.
func (sub *subscription) markAbsent(d *delivery, id string) {
	if len(d.Bodies) > 0 {
		return
	}
	for _, l := range d.Listings {
		sub.Absent.Set(l.Place, id != "")
		sub.AbsentDigests.Set(l.Place, id != "" && l.IsDigest)
		sub.state.Set(placeKey(l.Place), []byte(id))
	}
}

func (d *delivery) named() bool   { return d.waiting() || d.altered() || d.Flaw != "" }
func (d *delivery) waiting() bool { return len(d.Bodies) > 0 && len(d.Listings) == 0 }

func (d *delivery) altered() bool {
	return len(d.Bodies) > 1 ||
		len(d.Bodies) == 1 && slices.ContainsFunc(d.Listings, func(l listing) bool { return l.Sum != d.Bodies[0].Sum })
}

// resaved reports whether a body would be the listed one, or its rival, but for a
// byte-order mark or CRLF.
func (d *delivery) resaved() bool {
	return slices.ContainsFunc(d.Bodies, func(b body) bool {
		return b.Undone != "" && (slices.ContainsFunc(d.Listings, func(l listing) bool { return l.Sum == b.Undone }) ||
			slices.ContainsFunc(d.Bodies, func(rival body) bool { return rival.Sum == b.Undone }))
	})
}
