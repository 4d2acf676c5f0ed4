package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"
)

// repository is a bare one of our own, which may not have been made yet.
type repository struct {
	ctx    context.Context
	folder string
}

// inherited are the variables by which a git that runs viper, from a hook for one, points at its own repository.
var inherited = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_PREFIX",
}

// git runs a command on the repository, and returns at most limit bytes of what it prints.
func (r *repository) git(input string, limit int, args ...string) ([]byte, error) {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(r.ctx, "git", slices.Concat(settings, args)...)
	cmd.Dir = filepath.Dir(r.folder)
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(inherited, name)
	})
	cmd.Env = append(cmd.Env, "GIT_DIR="+r.folder, "GIT_ALLOW_PROTOCOL="+strings.Join(protocols, ":"),
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1")
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never")
		detach(cmd)
	}
	output, complaint := &limited{room: limit}, &limited{room: maxMessage}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), output, complaint
	cmd.WaitDelay = 2 * time.Second // ssh may leave a process that holds the streams
	err := cmd.Run()
	switch {
	case r.ctx.Err() != nil:
		return nil, r.ctx.Err()
	case output.room < 0:
		return nil, errTooLarge
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("the git program is not installed, or is not on PATH")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("git %s failed (%w)\n%s", args[0], err, bytes.TrimSpace(complaint.data))
	}
	return output.data, nil
}

const maxMessage = 1 << 16

// limited collects output, and stops the program that writes too much.
type limited struct {
	data []byte
	room int
}

func (l *limited) Write(data []byte) (int, error) {
	if l.room -= len(data); l.room < 0 {
		return 0, errTooLarge
	}
	l.data = append(l.data, data...)
	return len(data), nil
}

// fetch makes the repository, with a revision in it, and returns the revision's commit.
func (r *repository) fetch(location, rev string) (string, error) {
	if _, err := r.git("", maxMessage, "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}
	name := "FETCH_HEAD"
	_, err := r.git("", maxMessage, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", location, rev)
	if err != nil { // no server gives a commit by a part of its name, and some give none without its history
		name, err = rev, r.clone(location)
	}
	if err != nil {
		return "", err
	}
	output, err := r.git("", maxMessage, "rev-parse", "--quiet", "--verify", name+"^{commit}")
	commit := strings.TrimSpace(string(output))
	switch {
	case r.ctx.Err() != nil:
		return "", r.ctx.Err()
	case err != nil && rev == DefaultRevision:
		return "", errors.New("its default branch has no commit: commit the package's files, or name a branch")
	case err != nil || !IsCommit(commit) || IsCommit(rev) && commit != rev:
		return "", fmt.Errorf("it has no branch, tag or commit %s", rev)
	}
	return commit, nil
}

// DefaultRevision is the newest commit of a repository's default branch.
const DefaultRevision = "HEAD"

func (r *repository) clone(location string) error {
	if err := os.RemoveAll(r.folder); err != nil {
		return err
	}
	_, err := r.git("", maxMessage, "clone", "--quiet", "--bare", "--no-local", "--template=", "--", location, r.folder)
	return err
}
