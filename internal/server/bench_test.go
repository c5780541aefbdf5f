package server_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"cairn/internal/auth"
	"cairn/internal/pgtest"
	"cairn/internal/server"
	"cairn/internal/testenv"
	"cairn/internal/trailtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// BenchmarkIngest sends the recorded events over HTTP, in batches of 500 from 8
// connections. Each pass over them is a new host's. One operation is one batch.
func BenchmarkIngest(b *testing.B) {
	const batchSize, connections, token = 500, 8, "benchmark-token-of-no-value"
	recorded := testenv.RecordedEvents(b)
	var bodies [][]byte
	for ; len(recorded) >= batchSize; recorded = recorded[batchSize:] {
		bodies = append(bodies, fmt.Appendf(nil, "[%s]", bytes.Join(recorded[:batchSize], []byte(","))))
	}
	for _, backend := range trailtest.Backends {
		b.Run(backend.Name, func(b *testing.B) {
			location := backend.New(b)
			if location.Database != "" {
				location.Database = pgtest.Durable(b)
			}
			s, err := server.Open(b.Context(), server.Options{Trail: location, Listen: "127.0.0.1:0", Tokens: map[auth.Role]string{auth.Ingest: token}})
			trailtest.Must(b, err)
			ctx, stop := context.WithCancel(b.Context())
			stopped := make(chan error)
			go func() { stopped <- s.Run(ctx) }()

			client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
			var next atomic.Int64
			var senders sync.WaitGroup
			b.ResetTimer()
			for range connections {
				senders.Go(func() {
					for n := int(next.Add(1)) - 1; n < b.N; n = int(next.Add(1)) - 1 {
						body := bytes.ReplaceAll(bodies[n%len(bodies)], []byte(`"host":"web-01"`), fmt.Appendf(nil, `"host":"web-%d"`, n/len(bodies)))
						request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL()+"/api/ingest", bytes.NewReader(body))
						request.Header.Set("Authorization", "Bearer "+token)
						reply, err := client.Do(request)
						if err != nil || reply.Body.Close() != nil || reply.StatusCode != http.StatusNoContent {
							b.Errorf("batch %d: %v %v", n, reply, err)
						}
					}
				})
			}
			senders.Wait()
			b.StopTimer()
			b.ReportMetric(float64(b.N*batchSize)/b.Elapsed().Seconds(), "events/s")
			client.CloseIdleConnections()
			stop()
			trailtest.Must(b, <-stopped)
		})
	}
}
