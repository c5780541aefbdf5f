package custody

import (
	"maps"
	"net/url"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

// A Redaction says what stands in the place of an erased event.
type Redaction struct {
	Position int64      `json:"position"`
	By       string     `json:"by"`
	Reason   string     `json:"reason"`
	At       event.Time `json:"at"`
	// Leaf is the leaf hash of the row that is left, which the ledger does not hold.
	Leaf       ledger.Hash `json:"leaf"`
	Deliveries []Rewritten `json:"deliveries"`

	// From is the event's sender. A redaction of format 1 has neither this nor what follows.
	From event.SenderKey `json:"from,omitzero"`
	// Fingerprints recognise the event if it is sent again. Key is the key that made them,
	// encrypted under the signing key. KeyName is the Name of that key's Fingerprinter.
	Fingerprints []Fingerprint `json:"marks,omitempty"`
	Key          []byte        `json:"key,omitempty"`
	KeyName      Fingerprint   `json:"key_name,omitempty"`

	// Was is the type of one of Cairn's own events that was erased because it quoted another.
	// If that changed a finding, Finding is what it said, without its quotes.
	Was     string         `json:"was,omitempty"`
	Finding *event.Finding `json:"finding,omitempty"`

	// Files are the files of the archive that this commit wrote again. Only the commit's first
	// redaction names them. A State keeps them in their months, and not here.
	Files []File `json:"files,omitempty"`
}

// Summary returns what a person is told about the redaction.
func (r Redaction) Summary() event.RedactionSummary {
	return event.RedactionSummary{Position: r.Position, From: r.From, By: r.By, Reason: r.Reason, At: r.At}
}

// OfFormat1 reports whether r left the event's dedupe columns and its delivery's nonce in place.
func (r Redaction) OfFormat1() bool { return r.From.Source == "" }

// Rewritten is a delivery from which an event's bytes were erased, and its hash now.
type Rewritten struct {
	Position int64       `json:"position"`
	Hash     ledger.Hash `json:"hash"`
}

// addRedaction takes in the body of a Redacted event.
func (s *State) addRedaction(r Redaction) {
	s.ReplaceFiles(r.Files...)
	r.Files = nil
	s.Redactions = append(s.Redactions, r)
}

// WithRedactions returns the State that follows from s and the records of one commit, which are at
// the positions from first on. It leaves s as it was.
func (s *State) WithRedactions(first int64, records []Redaction) *State {
	next := s.clone()
	for i, r := range records {
		next.addRedaction(r)
		next.Last = first + int64(i)
		next.Read = append(next.Read, next.Last)
	}
	next.mergeRedactions()
	return next
}

// ReplaceFiles puts each file in the place of the archived one that starts at the same position.
// It leaves any copy of s as it was.
func (s *State) ReplaceFiles(files ...File) {
	for _, replacement := range files {
		current := s.At(replacement.First)
		if current == nil {
			continue
		}
		m := *current
		m.Files = slices.Clone(m.Files)
		for i := range m.Files {
			if m.Files[i].First == replacement.First {
				m.Files[i] = replacement
			}
		}
		s.PutMonth(m)
	}
}

// ByPosition returns each redaction under the position that it erased.
func (s *State) ByPosition() map[int64]*Redaction {
	found := make(map[int64]*Redaction, len(s.Redactions))
	for i := range s.Redactions {
		found[s.Redactions[i].Position] = &s.Redactions[i]
	}
	return found
}

// RedactionsBetween is ByPosition for the positions from first to last.
func (s *State) RedactionsBetween(first, last int64) map[int64]*Redaction {
	found := map[int64]*Redaction{}
	for i := range s.Redactions {
		if r := &s.Redactions[i]; first <= r.Position && r.Position <= last {
			found[r.Position] = r
		}
	}
	return found
}

// DeliveryHashes returns the newest signed hash of each delivery that was rewritten, by position.
// An earlier one is that of a body with something in it that has since been erased.
func (s *State) DeliveryHashes() map[int64]ledger.Hash {
	newest := map[int64]ledger.Hash{}
	for _, r := range s.Redactions {
		for _, d := range r.Deliveries {
			newest[d.Position] = d.Hash
		}
	}
	return newest
}

// mergeRedactions joins the records that speak of one position, and gives each delivery its
// newest hash wherever it is named. The first record says who, why and when. It leaves any copy
// of s as it was.
func (s *State) mergeRedactions() {
	newest := s.DeliveryHashes()
	index := make(map[int64]int, len(s.Redactions)) // From an event's position to its place in merged.
	merged := slices.Grow([]Redaction(nil), len(s.Redactions))
	for _, r := range s.Redactions {
		r.Deliveries = slices.Clone(r.Deliveries)
		i, again := index[r.Position]
		if !again {
			index[r.Position] = len(merged)
			merged = append(merged, r)
			continue
		}
		first := merged[i]
		r.By, r.Reason, r.At = first.By, first.Reason, first.At
		for _, d := range first.Deliveries {
			if !slices.ContainsFunc(r.Deliveries, func(other Rewritten) bool { return other.Position == d.Position }) {
				r.Deliveries = append(r.Deliveries, d)
			}
		}
		merged[i] = r
	}
	for _, r := range merged {
		for i := range r.Deliveries {
			r.Deliveries[i].Hash = newest[r.Deliveries[i].Position]
		}
	}
	s.Redactions = merged
}

// KeptHeaders returns those of a delivery's stored headers that stay when bytes are erased from
// its body: the ones that Cairn added. The sender's own headers may hold a hash or a signature
// of the original body, which could confirm a guess at what was erased.
func KeptHeaders(stored string) url.Values {
	headers, _ := url.ParseQuery(stored)
	kept := []string{event.HeaderToken, event.HeaderPeer, event.HeaderFile, event.HeaderBlanked, "Cairn-Listen", "Cairn-Time-Zone"}
	maps.DeleteFunc(headers, func(name string, _ []string) bool { return !slices.Contains(kept, name) })
	return headers
}
