package main

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of bash, zsh and fish."`
}

// Each script has the shell ask viper itself, so it never goes out of date.
var completionScripts = map[string]string{
	"bash": "complete -o filenames -C viper viper\n",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -C viper viper\n",
	"fish": "complete -f -c viper -a '(env COMP_LINE=(commandline -cp) viper)'\n",
}

func (*completionCommand) Help() string {
	return `Examples:

    viper completion bash >> ~/.bashrc
    viper completion zsh >> ~/.zshrc
    viper completion fish > ~/.config/fish/completions/viper.fish`
}

func (c *completionCommand) Run() error {
	fmt.Print(completionScripts[c.Shell])
	return nil
}

// completeIfAsked prints the candidates and exits when a shell is completing a line.
func completeIfAsked(parser *kong.Kong) {
	if os.Getenv("COMP_LINE") == "" {
		return
	}
	kongplete.Complete(parser, kongplete.WithPredictors(map[string]complete.Predictor{
		"source": complete.PredictOr(complete.PredictFiles("*.vp"), complete.PredictFiles("*.h")),
		"file":   complete.PredictFiles("*"),
		"folder": complete.PredictDirs("*"),
		"target": complete.PredictSet(triples()...),
	}))
}
