package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Each script asks cairn complete, and falls back on file names if that offers nothing.
var completionScripts = map[string]string{
	"bash": `_cairn() { mapfile -t COMPREPLY < <(cairn complete -- "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _cairn cairn`,
	"zsh": `#compdef cairn
_cairn() { local -a offers=(${(f)"$(cairn complete -- "${(@)words[2,CURRENT]}")"}); compadd -a offers || _files }
if [[ $funcstack[1] == _cairn ]]; then _cairn; else compdef _cairn cairn; fi`,
	"fish": `complete -c cairn -a '(cairn complete -- (commandline -opc)[2..] (commandline -ct | string collect -a))'`,
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCmd) Run() error {
	_, err := fmt.Println(completionScripts[c.Shell])
	return err
}

type completeCmd struct {
	Words []string `arg:"" help:"The words after cairn. The last is unfinished."`
}

func (c *completeCmd) Run(parsed *kong.Context) error {
	node, last := parsed.Model.Node, len(c.Words)-1
	for _, word := range c.Words[:last] {
		if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
			node = node.Children[i]
		}
	}
	var offers []string
	for _, child := range node.Children {
		if !child.Hidden {
			offers = append(offers, child.Name)
		}
	}
	for _, group := range cmp.Or(node.DefaultCmd, node).AllFlags(true) {
		for _, flag := range group {
			if last > 0 && c.Words[last-1] == "--"+flag.Name && !flag.IsBool() {
				return offer(flag.EnumSlice(), c.Words[last])
			} else if strings.HasPrefix(c.Words[last], "-") {
				offers = append(offers, "--"+flag.Name)
			}
		}
	}
	return offer(offers, c.Words[last])
}

func offer(words []string, start string) error {
	for _, word := range words {
		if word != "" && strings.HasPrefix(word, start) {
			fmt.Println(word)
		}
	}
	return nil
}
