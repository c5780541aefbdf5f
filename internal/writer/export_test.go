package writer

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
	w.queue.signal()
	for _, j := range jobs {
		errs = append(errs, <-j.done)
		results = append(results, j.result)
	}
	return results, errs
}
