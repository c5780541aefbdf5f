package auditd

import (
	"bytes"
	"testing"

	"cairn/internal/testkit/testenv"
)

// BenchmarkDecode takes the recorded log from lines to elements.
func BenchmarkDecode(b *testing.B) {
	log, events := testenv.RecordedLog(b), 0
	var out []byte
	emit := func(g *Group) { out, events = Encoder{Host: "h"}.Append(out[:0], g), events+1 }
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	for b.Loop() {
		var a Assembler
		for line := range bytes.Lines(log) {
			a.Add(line, emit)
		}
		a.Flush(emit)
	}
	b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
}
