package witness

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

const senderPrefix, stateKey = "witness:", "troubles"

// report brings the witness's finding into line with its answer about one origin. The zero
// trouble is none. Nothing in the finding changes as the trail grows, or it would make it grow.
func (s *Set) report(ctx context.Context, p *party, origin string, t trouble) error {
	if last, reported := p.reported[origin]; reported && last == t {
		return nil
	}
	err := s.Writer.Report(ctx, event.SenderKey{Source: event.Own, Sender: senderPrefix + p.Name}, func(state source.State) []source.Report {
		troubles := map[string]trouble{}
		maps.Copy(troubles, check.Load[map[string]trouble](state, stateKey))
		before := troubles[origin]
		if troubles[origin] = t; t == (trouble{}) {
			delete(troubles, origin)
		}
		if len(troubles) == 0 {
			state.Set(stateKey, nil)
			return []source.Report{{Kind: event.KindWitness, Over: true}}
		}
		check.Save(state, stateKey, troubles)
		var details []string
		for _, origin := range slices.Sorted(maps.Keys(troubles)) {
			details = append(details, s.describe(p, origin, troubles[origin]))
		}
		worse := t != trouble{} && t.status() != before.status()
		return []source.Report{{Kind: event.KindWitness, Detail: strings.Join(details, " "), Evidence: troubles, Worse: worse}}
	})
	if err == nil {
		p.reported[origin] = t
	}
	return err
}

func (s *Set) describe(p *party, origin string, t trouble) string {
	switch t.Kind {
	case unknown:
		return fmt.Sprintf("The witness %s does not know this trail. Check its url, and have the origin %s registered there with the key %s.", p.Name, origin, s.Key)
	case larger:
		return fmt.Sprintf("The witness %s has seen %s under the origin %s, and the trail holds fewer.", p.Name, words.Plural(t.Size, "event", "events"), origin)
	}
	return fmt.Sprintf("The witness %s has seen %s under the origin %s, and the trail's history does not start with those.", p.Name, words.Plural(t.Size, "event", "events"), origin)
}
