package bench

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"cairn/internal/testkit/testenv"
)

const (
	hosts     = 100
	batchSize = 500
	// rare is in the command and the folder of one event in each 100,000.
	rare, rareEvery = "zebracorn", 100_000
	layout          = "2006-01-02T15:04:05.000000Z"
)

// An input makes any number of events from the recorded ones. Batch n is from host
// n % hosts, and each host goes through the recording again and again.
type input struct {
	recorded []template
	start    time.Time
	// step is between one event of a host and its next.
	step time.Duration
}

// A template is a recorded event, cut where its host and its time go.
type template struct{ head, middle, tail []byte }

var cuts = regexp.MustCompile(`(?s)^(.*?"host":")web-01(".*?"@timestamp":")[^"]*(.*)$`)

// newInput spreads so many events over a time that ends now.
func newInput(b testing.TB, events int, over time.Duration) *input {
	in := &input{start: time.Now().Add(-over).UTC(), step: over / time.Duration(events/hosts+batchSize)}
	for _, line := range testenv.RecordedEvents(b) {
		parts := cuts.FindSubmatch(line)
		in.recorded = append(in.recorded, template{parts[1], parts[2], parts[3]})
	}
	return in
}

// at is the time of a host's ith event. No two events share one, since the baseline
// knows an event by its id and time alone.
func (in *input) at(host, i int) time.Time {
	return in.start.Add(time.Duration(i)*in.step + time.Duration(host)*time.Microsecond)
}

func (in *input) appendEvent(body []byte, host, i int) []byte {
	t := in.recorded[i%len(in.recorded)]
	body = fmt.Appendf(append(body, t.head...), "host-%03d", host)
	return append(in.at(host, i).AppendFormat(append(body, t.middle...), layout), t.tail...)
}

// A framing is what comes before, between and after the events of a body.
type framing [3]string

var array, lines = framing{"[", ",", "]"}, framing{"", "\n", "\n"}

func (in *input) batch(body []byte, n int, f framing) []byte {
	body = append(body[:0], f[0]...)
	host, first := n%hosts, n/hosts*batchSize
	for i := first; i < first+batchSize; i++ {
		if i > first {
			body = append(body, f[1]...)
		}
		if i == first && n%(rareEvery/batchSize) == 7 {
			body = fmt.Appendf(body, `{"v":1,"id":"0","host":"host-%03d","event":{"@timestamp":%q,"process":{"cwd":"/%s","args":["cat","%[3]s"]}}}`,
				host, in.at(host, i).Format(layout), rare)
		} else {
			body = in.appendEvent(body, host, i)
		}
	}
	return append(body, f[2]...)
}

// large returns as many of a host's events as fit in limit bytes, and how many that is.
func (in *input) large(host, limit int) (body []byte, n int) {
	body = make([]byte, 0, limit+1<<20)
	body = append(body, '[')
	for ; ; n++ {
		end := len(body)
		body = in.appendEvent(body, host, n)
		body = append(body, ',')
		if len(body) > limit {
			// The last event does not fit. The bracket takes the place of the comma before it.
			return append(body[:end-1], ']'), n
		}
	}
}
