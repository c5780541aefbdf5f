//go:build interop

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cairn/internal/testkit/trailtest"
)

// threeSources keeps agents for so many months, and the other two for ever.
func threeSources(monthsOfAgents int) string {
	config := archiveInFolder + fmt.Sprintf("[[source]]\nname = 'agents'\nretention_months = %d\n", monthsOfAgents)
	for _, name := range []string{"pay_roll", "pay-roll"} {
		config += fmt.Sprintf("[[source]]\nname = '%s'\nkind = 'corvo'\nsecret_env = 'SECRET'\n", name)
	}
	return config
}

func TestInteropTrinoKeepsToAReadersSourcesAndToWhatIsLeft(t *testing.T) {
	trino, stopTrino := startTrino(t, folderCatalogue(t))
	s := NewServer(t, "")
	age(t, s.Location(), 4, func(tr *trailtest.Trail, month int) {
		threeJobs(tr, month)
		// In SQL's LIKE, the first of these names would match the second.
		tr.SendTo("pay_roll", trailtest.Jobs(fmt.Sprint("ours-", month), 1, 2)...)
		tr.SendTo("pay-roll", trailtest.Jobs(fmt.Sprint("theirs-", month), 1, 5)...)
	})
	s.Env = append(s.Env, "CAIRN_CONFIG=cairn.toml", "SECRET="+herdSecret)
	must(t, os.Mkdir(filepath.Join(s.Dir, "archive"), 0o700))
	s.Write("cairn.toml", threeSources(0))
	s.Run(0, "retention", "apply")
	awaitTrino(s, trino)
	makeTable(s, trino)

	// Trino has seen the old files by the time that agents leaves two of the three archived months.
	s.Write("cairn.toml", threeSources(2))
	s.Run(0, "retention", "apply")
	scoped := strings.TrimSpace(s.Run(0, "token", "add", "--role", "read", "--source", "pay_*", "pay"))
	answers := func() (all []string) {
		s.awaitStatus(200, "/api/me", scoped)
		for _, token := range []string{readToken, scoped} {
			for _, route := range []string{"count?", "top?fields=source,sender&", "histogram?clock=received&", "events?", "export?"} {
				for _, q := range []string{"job", "job+NOT+source:pay_roll", "json.host:*-1", "source:agents+OR+sender:theirs-0"} {
					all = append(all, s.Want(200, "/api/"+route+"q="+q, token, nil).Body)
				}
			}
		}
		return all
	}
	s.Start()
	want := answers()
	s.Stop()
	s.Start("--trino", trino)
	for i, got := range answers() {
		if got != want[i] {
			t.Errorf("question %d: got %.600s\nwant %.600s", i, got, want[i])
		}
	}
	Contains(t, s.Get("/api/count?q=job"), `"count":34,`, "leaves out events of agents that arrived in 2 months")
	Contains(t, s.Want(200, "/api/count?q=job", scoped, nil).Body, `{"count":8,"warnings":[]}`)
	stopTrino()
	s.Want(503, "/api/count?q=job", scoped, nil)
}
