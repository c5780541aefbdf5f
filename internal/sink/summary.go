package sink

import (
	"context"
	"fmt"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/words"
)

const keepAdvice = "Keep this checkpoint. Later, `cairn verify --checkpoint FILE` shows whether anything before it has been changed or removed."

// summaryDue reports whether the time of day at has come round since the last summary.
func summaryDue(at time.Duration, last, now event.Time) bool {
	return last == 0 || at != config.Off && last.Std().Before(now.Std().Add(-at).Truncate(config.Day).Add(at))
}

func (r *runner) summarise(ctx context.Context) error {
	reading, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	people := r.out.(*notices)
	summary, err := r.set.summary(reading, people.wording)
	if err == nil {
		err = r.renew(ctx)
	}
	if err != nil || !r.held {
		return err
	}
	return r.attempt(ctx, func(ctx context.Context) error {
		err := people.tell(ctx, summary)
		r.news.summarised = err == nil
		return err
	})
}

var fromSenders, _ = query.Parse("NOT source:" + event.Own)

// summary carries the newest checkpoint out of the reach of whoever runs the database.
func (s *Set) summary(ctx context.Context, phrasing wording) (n notice, err error) {
	head, err := s.Trail.Head(ctx)
	if err != nil {
		return n, err
	}
	view, err := search.NewView(ctx, s.Trail, search.Options{})
	if err != nil {
		return n, err
	}
	arrived, err := search.Count(ctx, view, search.Request{Query: fromSenders, Clock: event.Received, From: new(event.At(time.Now().Add(-config.Day)))})
	if err != nil {
		return n, err
	}
	findings, err := s.Trail.Findings(ctx)
	if err != nil {
		return n, err
	}
	sinks, err := s.Statuses(ctx)
	if err != nil {
		return n, err
	}

	n = notice{checkpoint: head.Note, items: []item{
		{headline: s.verdict(), link: s.PublicURL + "/"},
		{headline: words.Plural(arrived, "event", "events") + " arrived in the last 24 hours", link: s.PublicURL + "/events?clock=received&from=-24h"},
	}}
	open := 0
	for _, f := range findings {
		if f.State != event.Open {
			continue
		}
		open++
		if open <= shown {
			it := phrasing.finding(f.Kind, f.Detail, f.Evidence)
			it.headline, it.subject, it.link = words.FindingHeadline(f.Kind, "still open"), f.Label(), fmt.Sprint(s.PublicURL, "/findings/", f.ID)
			n.items = append(n.items, it)
		}
	}
	phrasing.lookUp(ctx, n.items)
	if open > shown {
		n.items = append(n.items, item{headline: words.Plural(open-shown, "more is open", "more are open"), link: s.PublicURL + "/findings"})
	}
	for _, sink := range sinks {
		if sink.Status == failing || sink.Status == lagging {
			n.items = append(n.items, item{headline: fmt.Sprintf("The sink %s is %s", sink.Sink, sink.Status), link: s.PublicURL + "/sinks"})
		}
	}
	n.title = "daily summary, with no open finding"
	if open > 0 {
		n.title = "daily summary, with " + words.Plural(open, "open finding", "open findings")
	}
	return n, nil
}

func (s *Set) verdict() string {
	switch status := s.Integrity(); status.State {
	case "whole":
		return "The stored trail was whole at " + status.CheckedAt.Std().Format("15:04 UTC on 2 January")
	case "damaged":
		return "The stored trail is DAMAGED"
	}
	return "The stored trail has not been checked since the server started"
}
