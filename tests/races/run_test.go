package races

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

// These only end what hangs.
const (
	compilerPatience = 2 * time.Minute
	programPatience  = 20 * time.Second
)

// Naming the frames of a report would take longer than all else that is done for a seed.
const sanitizerOptions = "TSAN_OPTIONS=halt_on_error=1:symbolize=0:atexit_sleep_ms=0"

// runner takes programs through the compiler. Its errors are the test's own, never verdicts.
type runner struct {
	driver  *driver.Driver
	request driver.Request
	tools   *toolchain.Toolchain
	work    string
}

func newRunner(t *testing.T) *runner {
	store, err := cache.At(t.TempDir())
	must(t, err)
	r := &runner{driver: &driver.Driver{Cache: store, Stderr: t.Output(), Verify: true}, work: t.TempDir()}
	r.request.Emit, r.request.Backend, r.request.Sanitize = driver.EmitExecutable, toolchain.C, driver.SanitizeThreads
	r.request.CC = testenv.Need(t, "gcc") // clang 19 does not watch the fields of a variable on the stack
	r.tools, err = r.driver.Toolchain(t.Context(), &r.request)
	must(t, err)
	return r
}

// try compiles a program alone, since what crosses threads is decided for a whole program, and runs it if it can.
func (r *runner) try(ctx context.Context, p *Program) (got outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, compilerPatience)
	defer cancel()
	folder, err := os.MkdirTemp(r.work, "")
	if err != nil {
		return got, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()

	request := r.request
	request.Root = filepath.Join(folder, "main.vp")
	options, err := request.Options(frontend.Executable)
	if err != nil {
		return got, err
	}
	options.Safe, options.Overlay = true, map[string]string{request.Root: p.Source}
	result, fault := r.driver.Compile(ctx, options)
	if fault != nil {
		return outcome{fault: fault.Error()}, nil
	}
	var log strings.Builder
	if err := diag.Render(&log, result.Files, result.Diagnostics, false); err != nil {
		return got, err
	}
	got = diagnosed(result.Diagnostics)
	got.log = strings.ReplaceAll(log.String(), folder+string(filepath.Separator), "")
	if result.Diagnostics.HasErrors() || *checkOnly && p.Race == "" {
		return got, nil
	}
	product, fault := r.driver.Translate(ctx, &request, result, r.tools, folder)
	if fault != nil {
		got.fault = fault.Error()
		return got, nil
	}
	got.runFault = execute(ctx, product.Path)
	return got, nil
}

func diagnosed(list *diag.List) (got outcome) {
	for _, d := range list.Items {
		switch {
		case d.Severity != diag.Error:
		case d.Code == "race":
			got.isRefused = true
		default:
			got.fault = "an error that is not of a race: " + d.Message
		}
	}
	return got
}

// execute gives what went wrong in a run, or "".
func execute(ctx context.Context, path string) string {
	ctx, cancel := context.WithTimeout(ctx, programPatience)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, path)
	cmd.Env = append(cmd.Environ(), sanitizerOptions)
	cmd.Stderr = &stderr
	if err := errors.Join(cmd.Run(), ctx.Err()); err != nil || stderr.Len() > 0 {
		return fmt.Sprintf("%v\n%s", err, &stderr)
	}
	return ""
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
