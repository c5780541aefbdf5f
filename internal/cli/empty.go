package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"
)

// unsetEmptyVariables lets the defaults stand where a compose or unit file passes
// a variable with no value. An empty CAIRN_LISTEN would mean every interface.
func unsetEmptyVariables() {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value == "" && strings.HasPrefix(name, "CAIRN_") {
			_ = os.Unsetenv(name)
		}
	}
}

// refuseEmptyFlags catches a script's unset variable, with which --checkpoint
// would check nothing and --database would start a second trail.
func refuseEmptyFlags(command *kong.Context) error {
	for _, step := range command.Path {
		if step.Flag != nil && command.FlagValue(step.Flag) == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", step.Flag.Name)
		}
	}
	return nil
}
