package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"cairn/internal/cli/demo"
)

// demoCmd has no storeFlags, so that no variable can point it at a real trail.
type demoCmd struct {
	Listen string `placeholder:"ADDRESS" help:"Where to listen (default: 127.0.0.1:8080, or a free port if that is taken)."`
}

func (c *demoCmd) Run(ctx context.Context) error {
	// The sample senders' troubles would be logged as warnings, and bury the link.
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	// Closing the terminal removes the trail too.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	return demo.Run(ctx, c.Listen, os.Stdout)
}
