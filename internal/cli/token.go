package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"cairn/internal/auth"
	"cairn/internal/sys/terminal"
)

type tokenCmd struct {
	Add    tokenAddCmd    `cmd:"" help:"Make a token and print its secret, once."`
	List   tokenListCmd   `cmd:"" help:"List the tokens, without their secrets."`
	Revoke tokenRevokeCmd `cmd:"" help:"Remove a token."`
	storeFlags
}

func (c *tokenCmd) file() string { return filepath.Join(c.Data, auth.FileName) }

func tokensFromEnv() map[auth.Role]string {
	tokens := map[auth.Role]string{}
	for _, role := range []auth.Role{auth.Ingest, auth.Read, auth.Admin} {
		tokens[role] = os.Getenv(role.Variable())
	}
	return tokens
}

const takesEffect = "A server that runs on that folder learns of this within 5 seconds."

type tokenAddCmd struct {
	Role auth.Role `required:"" enum:"ingest,read,admin" help:"What the token may do: ingest, read or admin."`
	Host string    `help:"The only sender that an ingest token may speak for."`
	Name string    `arg:"" help:"The name under which its use is shown."`
}

func (c *tokenAddCmd) Run(parent *tokenCmd) error {
	if _, err := auth.Setup(parent.Data, tokensFromEnv()); err != nil {
		return err
	}
	secret, err := auth.Add(parent.file(), c.Name, c.Role, c.Host)
	if err != nil {
		return err
	}
	note("Added to %s. Keep the secret: it is not stored. %s", absolute(parent.file()), takesEffect)
	_, err = fmt.Println(secret)
	return err
}

type tokenListCmd struct{}

func (tokenListCmd) Run(parent *tokenCmd) error {
	tokens, err := auth.Load(parent.file())
	if err != nil {
		return err
	}
	note("The tokens in %s:", absolute(parent.file()))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tROLE\tCREATED\tHOST")
	for _, t := range tokens.All() {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", terminal.Safe(t.Name), t.Role, t.Created.Format(time.RFC3339), terminal.Safe(t.Host))
	}
	return table.Flush()
}

type tokenRevokeCmd struct {
	Name string `arg:"" help:"The token's name."`
}

func (c *tokenRevokeCmd) Run(parent *tokenCmd) error {
	if err := auth.Revoke(parent.file(), c.Name); err != nil {
		return err
	}
	note("Revoked in %s. %s", absolute(parent.file()), takesEffect)
	return nil
}
