package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
)

// onHangup calls reload for each SIGHUP until ctx ends.
func onHangup(ctx context.Context, hangups <-chan os.Signal, reload func() error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangups:
			if err := reload(); err != nil {
				slog.Error("the reload failed, so the old settings stay in force", "error", err)
			} else {
				slog.Info("reloaded")
			}
		}
	}
}

// catchHangups keeps a SIGHUP from ending the process, from now on.
func catchHangups() <-chan os.Signal {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return hangups
}
