package config

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"cairn/internal/ledger"
	"cairn/internal/sys/remote"
)

// A Witness is another party's server, which cosigns checkpoints.
type Witness struct {
	Place
	Name string
	// URL ends in add-checkpoint.
	URL    *url.URL
	Key    ledger.Witness
	CAFile string
	Every  time.Duration
}

type witnessTable struct {
	Name   string `toml:"name"`
	URL    string `toml:"url"`
	Key    string `toml:"key"`
	CAFile string `toml:"ca_file"`
	Every  any    `toml:"every"`
}

func resolveWitnesses(file Place, tables []witnessTable) ([]Witness, error) {
	keys := map[string]string{}
	return resolveAll(file, "witness", tables, func(t witnessTable) string { return t.Name }, func(t witnessTable, at Place) (Witness, error) {
		w, err := t.resolve(at)
		if err != nil {
			return w, err
		} else if other := keys[w.Key.String()]; other != "" {
			return w, at.At("key").Errorf("the witness %q has this key too; remove one of them", other)
		}
		keys[w.Key.String()] = w.Name
		return w, nil
	})
}

func (t witnessTable) resolve(at Place) (w Witness, err error) {
	const route = "add-checkpoint"
	w = Witness{Place: at, Name: t.Name}
	if w.URL, err = remote.ParseURL(strings.TrimSuffix(strings.TrimRight(t.URL, "/"), "/"+route)); err != nil {
		return w, at.At("url").Errorf(`it needs the witness's address in full; write url = "https://witness.example"`)
	} else if w.URL.User != nil {
		return w, at.At("url").Errorf("the url holds a user or a password, but a witness knows a trail by its key; remove that")
	}
	w.URL = w.URL.JoinPath(route)
	if t.Key == "" {
		return w, at.Errorf(`it has no key; add key = "…", from whoever runs the witness`)
	} else if w.Key, err = ledger.ParseWitness(t.Key); err != nil {
		return w, at.At("key").Errorf("%w", err)
	}
	if t.CAFile != "" {
		w.CAFile = at.Path(t.CAFile)
	}
	w.Every, err = duration(at, "every", t.Every, "")
	w.Every = cmp.Or(w.Every, time.Minute)
	return w, err
}
