package servers

import (
	"bufio"
	"context"
	"flag"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/toolchain"
)

var (
	seed     = flag.Uint64("seed", 1, "seed the mutations with `N`")
	requests = flag.Int("requests", 3000, "send `N` mutated requests to each server")
)

const (
	host = "127.0.0.1"
	// patience only ends a test that hangs.
	patience = 2 * time.Minute
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// example returns the path of a file in examples/.
func example(name string) string { return filepath.Join("..", "..", "examples", name) }

// build compiles an example with --sanitize and --leaks. It must pass check --safe.
func build(t *testing.T, name string) string {
	t.Helper()
	r := driver.Request{Root: example(name)}
	requireSafe(t, r)
	r.Sanitize, r.Backend = driver.SanitizeMemory, toolchain.C
	return buildRequest(t, r)
}

func newDriver(t *testing.T) *driver.Driver {
	t.Helper()
	store, err := cache.At(t.TempDir())
	must(t, err)
	return &driver.Driver{Cache: store, Stderr: t.Output(), Verify: true}
}

// buildRequest returns the path of a program that was built with --leaks.
func buildRequest(t *testing.T, r driver.Request) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("sockets are run only on Linux")
	}
	r.Emit, r.Leaks = driver.EmitExecutable, true
	artifact, err := newDriver(t).Build(t.Context(), &r)
	must(t, err)
	return artifact.Path
}

// requireSafe allows no error or warning from check --safe.
func requireSafe(t *testing.T, r driver.Request) {
	t.Helper()
	options, err := r.Options(frontend.Check)
	must(t, err)
	options.Safe = true
	result, err := newDriver(t).Compile(t.Context(), options)
	must(t, err)
	var report strings.Builder
	must(t, diag.Render(&report, result.Files, result.Diagnostics, false))
	if report.Len() > 0 {
		t.Fatal(&report)
	}
}

// command prepares to run a built example. --leaks finds its leaks, so the sanitizer need not.
func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(cmd.Environ(), "ASAN_OPTIONS=detect_leaks=0")
	return cmd
}

// server is a running example.
type server struct{ port string }

// start runs a server whose first line ends in "127.0.0.1:PORT". At the end of the test it gets SIGINT, and must
// then exit with 0 and an empty stderr.
func start(t *testing.T, program string, args ...string) server {
	t.Helper()
	ctx, kill := context.WithCancel(context.WithoutCancel(t.Context()))
	cmd := command(ctx, program, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		defer kill()
		defer time.AfterFunc(patience, kill).Stop()
		_ = cmd.Process.Signal(os.Interrupt) // Wait tells of one that has ended already
		if err := cmd.Wait(); err != nil || stderr.Len() > 0 {
			t.Errorf("the server did not end cleanly: %v\n%s", err, &stderr)
		}
	})
	defer time.AfterFunc(patience, kill).Stop()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	_, port, found := strings.Cut(strings.TrimSpace(line), host+":")
	if !found {
		t.Fatalf("the server's first line has no address: %q", line)
	}
	return server{port}
}

// dial connects by "tcp" or "udp". The connection closes at the end of the test.
func (s server) dial(t *testing.T, network string) net.Conn {
	t.Helper()
	conn, err := net.Dial(network, net.JoinHostPort(host, s.port))
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

// mutate returns a copy of a request with a few changes. Words are pieces that mean something in its protocol.
func mutate(random *rand.Rand, request []byte, words [][]byte) []byte {
	data := slices.Clone(request)
	for range max(1, random.IntN(4)) {
		at := random.IntN(len(data) + 1)
		end := min(at+1+random.IntN(8), len(data))
		word := words[random.IntN(len(words))]
		switch choice := random.IntN(8); {
		case choice == 0:
			data = data[:at]
		case choice == 1:
			data = slices.Delete(data, at, end)
		case choice == 2:
			data = slices.Insert(data, at, slices.Repeat(data[at:end], 1+random.IntN(60))...)
		case choice == 3 || at == len(data):
			data = slices.Insert(data, at, word...)
		case choice == 4:
			copy(data[at:], word)
		case choice == 5:
			data[at] = byte(random.Uint32())
		default:
			data[at] ^= 1 << random.IntN(8)
		}
	}
	return data
}
