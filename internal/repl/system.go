package repl

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/viper/viper/internal/comptime"
)

// The handles that are open from the start, and that of a null FILE.
const (
	noHandle = iota - 1
	stdinHandle
	stdoutHandle
	stderrHandle
)

// system does what interpreted code asks of the C library.
type system struct {
	input  *input
	stdout *bufio.Writer
	stderr io.Writer
	// unfinished is what has been printed since the last line ended.
	unfinished []byte

	files      map[int64]*file
	lastHandle int64
	settled    int64 // the last handle that an earlier statement opened

	// The compiler's paths are relative to home, and the script's to folder.
	home, folder string
	started      time.Time
}

func newSystem(in *input, stdout, stderr io.Writer) (*system, error) {
	home, err := os.Getwd()
	s := &system{input: in, stdout: bufio.NewWriter(stdout), stderr: stderr, home: home, folder: home, started: time.Now()}
	s.files = map[int64]*file{stdinHandle: {}}
	s.lastHandle, s.settled = stderrHandle, stderrHandle
	return s, err
}

// begin comes before each run, and end after it.
func (s *system) begin() error {
	err := os.Chdir(s.folder)
	if err != nil {
		s.folder = s.home // so that a folder which has been removed fails one statement
	}
	return err
}

func (s *system) end() error {
	if s.input.isInteractive && len(s.unfinished) > 0 {
		s.print(stdoutHandle, "\n") // the next prompt would overwrite it
	}
	if folder, err := os.Getwd(); err == nil {
		s.folder = folder
	}
	return errors.Join(s.stdout.Flush(), os.Chdir(s.home))
}

// showOutput leaves an error for end to find.
func (s *system) showOutput() { _ = s.stdout.Flush() }

// print writes to stdout or stderr.
func (s *system) print(handle int64, text string) {
	if handle == stderrHandle {
		s.showOutput()
		_, _ = io.WriteString(s.stderr, text)
	} else {
		_, _ = s.stdout.WriteString(text)
	}
	if !s.input.isInteractive {
		return
	}
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		s.unfinished, text = s.unfinished[:0], text[i+1:]
	}
	s.unfinished = append(s.unfinished, text...)
}

// do carries out a request. Its error stops the run, while the system's own is the reply's errno.
func (s *system) do(ctx context.Context, r comptime.Request) (comptime.Reply, error) {
	s.showOutput()
	var reply comptime.Reply
	var err error
	if call := fileCalls[r.Name]; call != nil {
		reply, err = call(s, ctx, r)
	} else {
		reply, err = s.doOther(ctx, r)
	}
	if errors.Is(err, context.Canceled) {
		return reply, err
	}
	reply.Errno = errnoOf(err)
	return reply, nil
}

func (s *system) doOther(ctx context.Context, r comptime.Request) (reply comptime.Reply, err error) {
	text, number := r.Texts[0], r.Numbers[0]
	switch r.Name {
	case "access":
		err = access(text, number)
	case "stat":
		reply.Value, err = fileSize(text)
	case "chdir":
		err = os.Chdir(text)
	case "getcwd":
		reply.Text, err = syscall.Getwd()
	case "mkdir":
		err = os.Mkdir(text, fs.FileMode(number)&fs.ModePerm)
	case "rmdir":
		err = syscall.Rmdir(text)
	case "unlink":
		err = syscall.Unlink(text)
	case "remove":
		err = os.Remove(text)
	case "rename":
		err = os.Rename(text, r.Texts[1])
	case "getpid":
		reply.Value = int64(os.Getpid())
	case "getenv":
		reply = lookUp(text)
	case "setenv":
		if number != 0 || lookUp(text).Value < 0 {
			err = os.Setenv(text, r.Texts[1])
		}
	case "unsetenv":
		err = os.Unsetenv(text)
	case "environ":
		reply.Text = strings.Join(append(os.Environ(), ""), "\x00")
	case "strerror":
		reply.Text = describeErrno(number)
	case "clock_gettime":
		reply.Value, err = s.clock(number)
	case "localtime":
		name, offset := time.Unix(number, 0).Zone()
		reply = comptime.Reply{Value: int64(offset), Text: name}
	case "nanosleep":
		err = sleep(ctx, number, r.Numbers[1])
	default:
		panic("unknown request " + r.Name)
	}
	return reply, err
}

func fileSize(path string) (int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func lookUp(name string) comptime.Reply {
	if text, isSet := os.LookupEnv(name); isSet {
		return comptime.Reply{Text: text}
	}
	return comptime.Reply{Value: -1}
}

// clock reads one of Linux's clocks, in nanoseconds.
func (s *system) clock(id int64) (int64, error) {
	const realTime, monotonic = 0, 1
	switch id {
	case realTime:
		return time.Now().UnixNano(), nil
	case monotonic:
		return int64(time.Since(s.started)), nil
	}
	return 0, syscall.EINVAL
}

func sleep(ctx context.Context, seconds, nanoseconds int64) error {
	const longest = math.MaxInt64/int64(time.Second) - 1
	select {
	case <-time.After(time.Duration(min(seconds, longest))*time.Second + time.Duration(nanoseconds)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
