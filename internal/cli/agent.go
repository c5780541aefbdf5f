package cli

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"cairn/internal/agent"
	"cairn/internal/query"
	"cairn/internal/sys/terminal"
	"cairn/internal/words"
)

type agentCmd struct {
	Ship        agentShipCmd   `cmd:"" name:"run" default:"withargs" help:"Ship the audit log (the default)."`
	Check       agentCheckCmd  `cmd:"" help:"Test the name, TLS, token and server, without storing anything."`
	DeadLetters deadLettersCmd `cmd:"" help:"List the batches that the server refused, or send them again."`
	Resend      resendCmd      `cmd:"" help:"Send everything since a time again, after the server was restored."`
}

// Help names the flags of the default command, which kong lists only under it.
func (agentCmd) Help() string {
	return "With no command it ships the log, and takes --server, --token-file, --state and --log; see cairn agent run --help."
}

type ingestFlags struct {
	Server    string `required:"" placeholder:"URL" help:"Cairn's address."`
	TokenFile string `required:"" placeholder:"FILE" help:"A file with an ingest token."`
	CAFile    string `name:"ca-file" placeholder:"FILE" help:"Trust the authorities in this PEM file, in place of the system's."`
}

func (f ingestFlags) server() agent.Server {
	return agent.Server{URL: f.Server, TokenFile: f.TokenFile, CAFile: f.CAFile}
}

type stateFlag struct {
	State string `default:"/var/lib/cairn-agent" placeholder:"DIR" help:"The agent's folder (default: ${default})."`
}

// byteSize is a flag such as 256MiB.
type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	*b = byteSize(n)
	if err != nil || *b < 0 {
		return fmt.Errorf("%q is not a size; write it like 256MiB", text)
	}
	return nil
}

type agentShipCmd struct {
	ingestFlags
	stateFlag
	Log         string        `default:"/var/log/audit/audit.log" placeholder:"FILE" help:"The live audit log (default: ${default})."`
	Host        string        `placeholder:"NAME" help:"The sender's name. By default it is this machine's."`
	Filter      string        `placeholder:"FILE" help:"A TOML file of record types and rule keys to include or exclude."`
	SkipRotated bool          `help:"At the very first start, leave out the rotated logs."`
	SpoolLimit  byteSize      `default:"1GiB" placeholder:"SIZE" help:"Stop reading when this much waits to be sent (default: ${default})."`
	KeepSent    byteSize      `default:"256MiB" placeholder:"SIZE" help:"Keep this much of what was sent, for resend (default: ${default})."`
	Heartbeat   time.Duration `default:"1m" help:"How often an idle agent says that it is alive."`
}

func (c *agentShipCmd) Run(ctx context.Context) (err error) {
	if c.Host == "" {
		if c.Host, err = os.Hostname(); err != nil {
			return fmt.Errorf("%w; name this host with --host", err)
		}
	}
	// The spool holds the audit log, which only root may read.
	syscall.Umask(0o077)
	// The agent is a guest on its host. The limit is soft: past it, only the collector works harder.
	debug.SetMemoryLimit(28 << 20)
	hangups := catchHangups()
	a, err := agent.Open(agent.Options{
		Server: c.server(), State: c.State, Log: c.Log, Host: c.Host, FilterFile: c.Filter, SkipRotated: c.SkipRotated,
		SpoolLimit: int64(c.SpoolLimit), KeepSent: int64(c.KeepSent), Heartbeat: c.Heartbeat,
	})
	if err != nil {
		return err
	}
	go onHangup(ctx, hangups, a.Reload)
	return a.Run(ctx)
}

type agentCheckCmd struct {
	ingestFlags
	Host string `placeholder:"NAME" help:"Fail unless the token can speak for this sender."`
}

func (c *agentCheckCmd) Run(ctx context.Context) error {
	verdict, err := agent.Check(ctx, c.server())
	if err != nil {
		return err
	}
	if verdict.Problem != nil {
		fmt.Println("FAILED:", terminal.Safe(verdict.Problem.Error()))
		return errFound
	}
	if c.Host != "" && verdict.OnlyHost != "" && verdict.OnlyHost != c.Host {
		fmt.Printf("FAILED: the token speaks only for %q; make one for %q with cairn token add.\n", verdict.OnlyHost, c.Host)
		return errFound
	}
	// The agent may be given another name than the machine's, so this is no failure.
	if name, _ := os.Hostname(); c.Host == "" && verdict.OnlyHost != "" && verdict.OnlyHost != name {
		fmt.Printf("The server accepts this token only from the host %q, and this machine is %q. "+
			"Run the agent with that --host, or make a token for this one.\n", verdict.OnlyHost, name)
		return nil
	}
	fmt.Println("OK: the server is reachable, accepts the token, and can store events.")
	return nil
}

type deadLettersCmd struct {
	List listDeadLettersCmd `cmd:"" default:"withargs" help:"List them, and exit 1 if there are any (the default)."`
	Send sendDeadLettersCmd `cmd:"" help:"Send them again, and remove those that are stored."`
}

type listDeadLettersCmd struct {
	stateFlag
}

func (c *listDeadLettersCmd) Run() error {
	n, err := agent.ListDeadLetters(c.State, os.Stdout)
	if err != nil {
		return err
	} else if n > 0 {
		return errFound
	}
	fmt.Println("There are no dead letters.")
	return nil
}

type sendDeadLettersCmd struct {
	ingestFlags
	stateFlag
}

func (c *sendDeadLettersCmd) Run(ctx context.Context) error {
	n, err := agent.SendDeadLetters(ctx, c.server(), c.State)
	fmt.Printf("Sent %s.\n", words.Plural(n, "dead letter", "dead letters"))
	return err
}

type resendCmd struct {
	Since string `required:"" placeholder:"TIME" help:"RFC 3339, a date, or a span such as --since=-24h."`
	ingestFlags
	stateFlag
}

func (c *resendCmd) Run(ctx context.Context) error {
	since, err := query.ParseTime(c.Since, time.Now())
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	done, err := agent.Resend(ctx, c.server(), c.State, since.Std())
	fmt.Printf("Sent %s again.\n", words.Plural(done.Events, "event", "events"))
	if done.Refused > 0 {
		fmt.Printf("%d of them were refused; see cairn agent dead-letters.\n", done.Refused)
	}
	if !done.From.IsZero() {
		fmt.Printf("The spool reaches back only to %s. Load older logs with cairn import auditd.\n", done.From.Format(time.RFC3339))
	}
	if err == nil && (done.Refused > 0 || !done.From.IsZero()) {
		return errFound
	}
	return err
}
