package witness

import (
	"context"
	"maps"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
)

const (
	senderPrefix = "witness:"
	// stateKey holds a witness's refusals, by origin.
	stateKey = "troubles"
)

// report updates the witness's finding with its answer about one origin. The zero refusal means
// that it has no objection.
//
// The finding must not mention the trail's size. Each change of a finding is an event, so the
// trail would then grow for ever.
func (s *Set) report(ctx context.Context, p *party, origin string, answer refusal) error {
	if last, reported := p.reported[origin]; reported && last == answer {
		return nil
	}
	sender := event.SenderKey{Source: event.Own, Sender: senderPrefix + p.Name}
	err := s.Writer.Report(ctx, sender, func(state source.State) []source.Report {
		refusals := map[string]event.WitnessRefusal{}
		maps.Copy(refusals, check.Load[map[string]event.WitnessRefusal](state, stateKey))
		before := refusal(refusals[origin])
		refused := answer != refusal{}
		if refused {
			refusals[origin] = event.WitnessRefusal(answer)
		} else {
			delete(refusals, origin)
		}
		if len(refusals) == 0 {
			state.Set(stateKey, nil)
			return []source.Report{{Kind: event.KindWitness, Over: true}}
		}
		check.Save(state, stateKey, refusals)

		fact := event.WitnessRefusals{Witness: p.Name, Key: s.Key.String(), ByOrigin: refusals}
		worse := refused && answer.status() != before.status()
		return []source.Report{{Kind: event.KindWitness, Fact: fact, Worse: worse}}
	})
	if err == nil {
		p.reported[origin] = answer
	}
	return err
}
