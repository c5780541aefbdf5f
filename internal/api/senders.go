package api

import "cairn/internal/store"

type sender struct {
	store.Sender
	Status string `json:"status"`
}

func (a *API) senders(c call) error {
	rows, err := a.Trail.Senders(c.Context())
	if err != nil {
		return err
	}
	senders := make([]sender, len(rows))
	for i, row := range rows {
		senders[i] = sender{row, "active"}
	}
	return c.json(map[string]any{"senders": senders})
}
