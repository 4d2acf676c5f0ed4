//go:build unix

// Limits measures viper on programs that are past its limits, and on long programs at two sizes.
//
//	go run ./bench/limits -viper ./viper
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/viper/viper/tests/toughness/extreme"
)

var (
	viper    = flag.String("viper", "viper", "the `program` to measure")
	only     = flag.String("only", "", "measure only the cases with this `text` in their names")
	emit     = flag.String("emit", "llvm", "what to make of long programs: llvm or c for viper's own time, exe for the C compiler's too")
	patience = flag.Duration("patience", time.Minute, "give up on one run after this long")
	launch   = flag.Bool("launch", false, "run the other arguments and print what they used")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); *launch {
		launchAndReport(flag.Args())
		return
	}
	fmt.Println("| past a limit | seconds | MB |\n|---|--:|--:|")
	for _, excess := range extreme.Excesses() {
		if strings.Contains(excess.Name, *only) {
			u := measure(excess.Files(), "check", "--target="+excess.Target)
			fmt.Printf("| %s | %.2f | %d |%s\n", excess.Name, u.seconds, u.megabytes, u.unless(1))
		}
	}
	fmt.Println("\n| long | size | seconds | MB | seconds at twice the size | MB |\n|---|--:|--:|--:|--:|--:|")
	for _, growth := range extreme.Growths() {
		if strings.Contains(growth.Name, *only) {
			one := measure(growth.Files(growth.Size), "build", "--emit", *emit)
			two := measure(growth.Files(2*growth.Size), "build", "--emit", *emit)
			fmt.Printf("| %s | %d | %.2f | %d | %.2f | %d |%s%s\n",
				growth.Name, growth.Size, one.seconds, one.megabytes, two.seconds, two.megabytes, one.unless(0), two.unless(0))
		}
	}
}

type usage struct {
	seconds           float64 // of the processors, in all threads and child processes
	megabytes, status int
}

func (u usage) unless(status int) string {
	if u.status == status {
		return ""
	}
	return fmt.Sprintf(" WRONG: exit status %d", u.status)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// measure goes through a small launcher, since a child's peak memory starts from that of its parent.
func measure(files extreme.Files, args ...string) (u usage) {
	folder, err := os.MkdirTemp("", "viper-limits")
	check(err)
	defer func() { check(os.RemoveAll(folder)) }()
	root, err := files.Write(folder)
	check(err)
	self, err := os.Executable()
	check(err)
	if args = append(args, root); args[0] == "build" {
		args = append(args, "-o", filepath.Join(folder, "output"))
	}
	launcher := exec.Command(self, append([]string{"-launch", "-patience", patience.String(), *viper}, args...)...)
	launcher.Env, launcher.Stderr = append(os.Environ(), "VIPER_CACHE="+filepath.Join(folder, "cache")), os.Stderr
	report, err := launcher.Output()
	check(err)
	_, err = fmt.Sscan(string(report), &u.seconds, &u.megabytes, &u.status)
	check(err)
	return u
}

func launchAndReport(args []string) {
	ctx, cancel := context.WithTimeout(context.Background(), *patience)
	defer cancel()
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) } // so that it ends its own children
	command.WaitDelay = 5 * time.Second
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(err)
	}
	state := command.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	fmt.Println((state.UserTime() + state.SystemTime()).Seconds(), peak/1024, state.ExitCode())
}
