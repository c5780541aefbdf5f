package bench

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"cairn/internal/trail"
)

func BenchmarkSmallSenders(b *testing.B) {
	eachStore(b, func(b *testing.B, name string, l trail.Location) {
		in := newInput(linux(b), 100_000_000, time.Hour)
		p := startCairn(b, l, in)
		for first, n := range []int{1, 200} {
			var senders sync.WaitGroup
			sent, began := make([]float64, n), time.Now()
			for i := range n {
				senders.Go(func() {
					for ; time.Since(began) < 10*time.Second; sent[i]++ {
						body := append(in.appendEvent([]byte("["), first+i, int(sent[i]), in.at(first+i, int(sent[i]))), ']')
						if status, said := p.post(bytes.NewReader(body), len(body)); status != 204 {
							b.Errorf("%d %s", status, said)
							return
						}
					}
				})
			}
			senders.Wait()
			var total float64
			for _, each := range sent {
				total += each
			}
			report(b, name, fmt.Sprintf("events/s-from-%d-small-senders", n), total/time.Since(began).Seconds())
		}
		report(b, name, "MB-with-small-senders", p.peak(b))
	})
}

func BenchmarkLargeBodies(b *testing.B) {
	eachStore(b, func(b *testing.B, name string, l trail.Location) {
		in := newInput(linux(b), 2_000_000, time.Hour)
		p := startCairn(b, l, in)
		body, each := in.large(0, 32<<20)
		bodies, began := max(*events/5000, 2), time.Now()
		var senders sync.WaitGroup
		for i := range bodies {
			senders.Go(func() {
				host := fmt.Appendf(nil, "host-%03d", i)
				for {
					status, said := p.post(&renamed{rest: body, host: host}, len(body))
					switch status {
					case 204:
						return
					case 503, 0:
						// The server is full, or gave no answer. A sender would try again.
						time.Sleep(5 * time.Second)
					default:
						b.Errorf("%d %s", status, said)
						return
					}
				}
			})
		}
		senders.Wait()
		report(b, name, "events/s-in-large-bodies", float64(bodies*each)/time.Since(began).Seconds())
		report(b, name, "MB-with-large-bodies", p.peak(b))
		if got := text(b, p.base+"/api/count?q=source:agents"); !strings.Contains(got, fmt.Sprintf(`"count":%d,`, bodies*each)) {
			b.Errorf("got %s, want %d", got, bodies*each)
		}
	})
}

// renamed reads host-000's body as another host's, with no copy of the whole.
type renamed struct{ rest, host, ready []byte }

func (r *renamed) Read(p []byte) (int, error) {
	if len(r.ready) == 0 {
		if len(r.rest) == 0 {
			return 0, io.EOF
		}
		end := min(64<<10, len(r.rest))
		if next := bytes.Index(r.rest[end:], []byte(`{"v":1,`)); next >= 0 {
			end += next
		} else {
			end = len(r.rest)
		}
		r.ready, r.rest = bytes.ReplaceAll(r.rest[:end], []byte("host-000"), r.host), r.rest[end:]
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}
