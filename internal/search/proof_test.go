package search_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

// twoEpochs leaves positions 0 to 6 in the first epoch.
func twoEpochs(tr *trailtest.Trail) {
	tr.Send(trailtest.Jobs("café", 0, 6)...)
	tr.Tamper("update epoch set checkpoint = 'spoilt'")
	tr.Start()
	tr.Send(trailtest.Jobs("café", 7, 10)...)
}

func TestProve(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		twoEpochs(tr)
		key, err := tr.Location.Verifier()
		must(t, err)
		// A checkpoint filed under another start must not be chosen.
		tr.Tamper("insert into epoch values (3, $1)", "x/0/x\n1\n"+ledger.Hash{}.String()+"\n")
		for _, e := range tr.Events("") {
			p, err := search.Prove(t.Context(), tr.Reader, &e)
			must(t, err)
			must(t, ledger.CheckInclusion(p, tr.Bytes(e), key))
			e.Actor = "nobody"
			if _, err := search.Prove(t.Context(), tr.Reader, &e); !errors.Is(err, ledger.ErrNotIncluded) {
				t.Errorf("position %d, edited: %v", e.Position, err)
			}
		}
	})
}

func TestTheDocumentedVerifier(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		testenv.Missing(t, "python3")
	}
	doc, err := os.ReadFile("../../docs/reference/ledger.md")
	must(t, err)
	_, code, _ := strings.Cut(string(doc), "```python\n")
	code, _, _ = strings.Cut(code, "```")

	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	twoEpochs(tr)
	var cases bytes.Buffer
	var want string
	for _, e := range tr.Events("") {
		raw := tr.Bytes(e)
		for i, tamper := range []func(*ledger.Inclusion){
			func(*ledger.Inclusion) {},
			func(p *ledger.Inclusion) { p.Columns["actor"] = "nobody" },
			func(p *ledger.Inclusion) { p.Hashes[0][0] ^= 1 },
			func(p *ledger.Inclusion) { p.Hashes = p.Hashes[1:] },
			func(p *ledger.Inclusion) { p.Hashes = append(p.Hashes, p.Salt) },
			func(p *ledger.Inclusion) { p.Position++ },
			func(*ledger.Inclusion) { raw[0] ^= 1 },
		} {
			p, err := search.Prove(t.Context(), tr.Reader, &e)
			must(t, err)
			tamper(p)
			must(t, json.NewEncoder(&cases).Encode([]any{p, raw}))
			want += map[bool]string{true: "True\n", false: "False\n"}[i == 0]
		}
	}
	python := exec.CommandContext(t.Context(), "python3", "-c", code+`
import json, sys
for proof, raw in map(json.loads, sys.stdin.buffer):
    print(included(proof, base64.b64decode(raw)))
`)
	python.Stdin = &cases
	if got, err := python.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("%v\n%s", err, got)
	}
}
