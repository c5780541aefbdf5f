package writer

import dto "github.com/prometheus/client_model/go"

// FailedCommits counts this writer's attempts to commit that failed. It needs no database.
func (w *Writer) FailedCommits() int64 {
	var reading dto.Metric
	// A counter's Write has no way to fail.
	_ = w.metrics.failures.Write(&reading)
	return int64(reading.GetCounter().GetValue())
}
