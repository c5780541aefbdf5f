package writer

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"cairn/internal/source"
)

func sized(sender string, events int) *job {
	b := &Batch{events: make([]source.Event, events)}
	b.events[0].Sender = sender
	return &job{batch: b, done: make(chan error, 1)}
}

func TestGroupsAreFair(t *testing.T) {
	for _, c := range []struct {
		name    string
		jobs    []*job
		retried int
		want    string
	}{
		{"a quiet sender passes a busy one", []*job{sized("a", 4000), sized("a", 4000), sized("a", 4000), sized("b", 4000)}, 0, "[[0 3] [1 2]]"},
		{"a sender keeps its order", []*job{sized("a", 6000), sized("b", 6000), sized("b", 1), sized("c", 1)}, 0, "[[0 3] [1 2]]"},
		{"the small ride with the huge", []*job{sized("a", 30_000), sized("b", 2000), sized("c", 1)}, 0, "[[0 2] [1]]"},
		{"the huge get their turn", []*job{sized("a", 1), sized("b", 30_000), sized("a", 1)}, 0, "[[0 2] [1]]"},
		{"retries go alone", []*job{sized("a", 1), sized("b", 1), sized("a", 1), sized("c", 1)}, 2, "[[0] [1] [2 3]]"},
	} {
		var q queue
		for _, j := range c.jobs[c.retried:] {
			if err := q.add(j); err != nil {
				t.Fatal(err)
			}
		}
		q.retry(c.jobs[:c.retried])
		var groups [][]int
		for len(q.jobs) > 0 {
			var group []int
			for _, j := range q.take() {
				group = append(group, slices.Index(c.jobs, j))
			}
			groups = append(groups, group)
		}
		if got := fmt.Sprint(groups); got != c.want || q.backlog != 0 {
			t.Errorf("%s: got %s and a backlog of %d, want %s and none", c.name, got, q.backlog, c.want)
		}
	}
}

func TestBacklogKeepsRoomForSmallDeliveries(t *testing.T) {
	var q queue
	add := func(j *job, want error) {
		t.Helper()
		if err := q.add(j); !errors.Is(err, want) {
			t.Fatalf("adding %d to %d: got %v, want %v", j.size(), q.backlog, err, want)
		}
	}
	bulk, small := sized("a", largeBacklog), sized("b", smallDelivery)
	add(bulk, nil)
	add(sized("a", smallDelivery+1), ErrBusy)
	for range (fullBacklog - largeBacklog) / smallDelivery {
		add(&job{batch: small.batch, done: make(chan error, 1)}, nil)
	}
	add(small, ErrBusy)
	q.withdraw(bulk)
	add(small, nil)
	q.close()
	add(bulk, ErrClosed)
	if q.wait() || !errors.Is(<-small.done, ErrClosed) {
		t.Error("closing did not fail the waiting job")
	}
}
