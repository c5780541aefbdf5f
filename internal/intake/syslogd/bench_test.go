package syslogd

import (
	"bufio"
	"fmt"
	"sync"
	"testing"
	"time"

	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

// BenchmarkTCP sends sshd's lines from 8 hosts, each on a connection, until all are
// in the trail. One operation is one message.
func BenchmarkTCP(b *testing.B) {
	const hosts = 8
	for _, backend := range trailtest.Backends {
		b.Run(backend.Name, func(b *testing.B) {
			location := backend.New(b)
			if location.Database != "" {
				location.Database = pgtest.Durable(b)
			}
			r := newRig(b, trailtest.Open(b, location))
			r.start(r.net("tcp"))
			var senders sync.WaitGroup
			b.ResetTimer()
			for host := range hosts {
				w := bufio.NewWriter(dial(b, "tcp", r.address))
				senders.Go(func() {
					for n := host; n < b.N; n += hosts {
						fmt.Fprintf(w, "<86>1 %s web-%d sshd %d - - Accepted publickey for user%d from 192.0.2.%d port %d ssh2\n",
							time.Now().Format(time.RFC3339Nano), host, n, n%100, n%250, n%60000)
					}
					w.Flush()
				})
			}
			senders.Wait()
			r.awaitMetric("received_total", b.N)
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "read/s")
			r.awaitMetric("spool_bytes", 0)
			b.StopTimer()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "stored/s")
		})
	}
}
