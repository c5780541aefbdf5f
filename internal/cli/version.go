package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by make dist. Otherwise Go has stamped one, from the checkout.
var version string

type versionCmd struct{}

func (versionCmd) Run() error {
	info, _ := debug.ReadBuildInfo()
	_, err := fmt.Printf("cairn %s, built with %s for %s/%s\n", cmp.Or(version, info.Main.Version), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
