package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"cairn/internal/auth/ldap"
	"cairn/internal/sys/terminal"
)

type ldapCmd struct {
	Check ldapCheckCmd `cmd:"" help:"Take the steps of a sign-in with the CAIRN_LDAP_ variables, and say which fails."`
}

type ldapCheckCmd struct {
	User          string `arg:"" help:"The name, as the person would type it."`
	PasswordStdin bool   `help:"Also try the person's password, from the first line of standard input."`
}

func (c *ldapCheckCmd) Run(ctx context.Context) error {
	d, err := ldap.FromEnv()
	if err != nil {
		return err
	} else if d == nil {
		return errors.New("no directory is configured; set CAIRN_LDAP_URL and the rest as for cairn serve")
	}
	var password *string
	if c.PasswordStdin {
		lines := bufio.NewScanner(os.Stdin)
		lines.Scan()
		password = new(lines.Text())
	}
	person, err := d.Check(ctx, c.User, password, func(step string) { fmt.Println("ok     ", terminal.Safe(step)) })
	if err != nil {
		fmt.Println("FAILED ", terminal.Safe(err.Error()))
		return errFound
	}
	fmt.Printf("\n%s may sign in, with the role %s.\n", terminal.Safe(person.Name), person.Role)
	if password == nil {
		fmt.Println("The password was not tried; --password-stdin does that.")
	}
	return nil
}
