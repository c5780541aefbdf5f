package writer

import (
	"runtime"

	"cairn/internal/sys/retry"
)

// AwaitQueued returns once n jobs wait for a commit.
func (w *Writer) AwaitQueued(n int) {
	for waiting := 0; waiting < n; runtime.Gosched() {
		w.queue.mu.Lock()
		waiting = len(w.queue.jobs)
		w.queue.mu.Unlock()
	}
}

// Together queues batches at one instant, so that one group takes them all.
func (w *Writer) Together(batches ...*Batch) (results []Result, errs []error) {
	var jobs []*job
	w.queue.mu.Lock()
	for _, b := range batches {
		j := &job{batch: b, done: make(chan error, 1)}
		jobs, w.queue.jobs = append(jobs, j), append(w.queue.jobs, j)
		w.queue.backlog += j.size()
	}
	w.queue.mu.Unlock()
	retry.Wake(w.queue.wake)
	for _, j := range jobs {
		errs = append(errs, <-j.done)
		results = append(results, j.result)
	}
	return results, errs
}
