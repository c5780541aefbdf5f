package api

import (
	"errors"
	"net/http"

	"cairn/internal/ledger"
	"cairn/internal/search"
)

func (a *API) key(c call) error { return c.text([]byte(a.Key.String() + "\n")) }

func (a *API) integrity(c call) error { return c.json(a.Checker.Status()) }

func (a *API) checkpoint(c call) error {
	head, err := a.Trail.Head(c.Context())
	if err != nil {
		return err
	}
	if head.Note == "" {
		return errors.New("the database holds no checkpoint")
	}
	return c.text([]byte(head.Note))
}

func (a *API) proof(c call) error {
	e, view, err := a.unredactedAt(c)
	if err != nil {
		return err
	}
	proof, err := search.Prove(c.Context(), view, e)
	if err != nil {
		return err
	}
	return c.json(proof)
}

// consistency proves that an epoch, by default the newest, extends its own tree
// as it was at an earlier size.
func (a *API) consistency(c call) error {
	params, err := c.params()
	if err != nil {
		return err
	}
	checkpoints, err := search.Checkpoints(c.Context(), a.Trail)
	if err != nil {
		return err
	}
	for _, checkpoint := range checkpoints {
		if origin := params.Get("origin"); origin != "" && origin != checkpoint.Origin {
			continue
		}
		size, err := number("size", params.Get("size"), 0, checkpoint.Size)
		if err != nil {
			return err
		}
		hashes, err := ledger.ProveConsistency(checkpoint, a.Trail.Tiles(c.Context(), checkpoint.Start), size)
		if err != nil {
			return err
		}
		return c.json(map[string]any{"size": size, "hashes": hashes, "checkpoint": checkpoint.Note})
	}
	return faultf(http.StatusNotFound, "no epoch has that origin")
}

func (a *API) witnesses(c call) error {
	statuses, err := a.Witnesses.Statuses(c.Context())
	if err != nil {
		return err
	}
	return c.json(map[string]any{"witnesses": statuses})
}
