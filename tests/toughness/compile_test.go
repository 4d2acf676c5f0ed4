package toughness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
	"github.com/viper/viper/internal/types"
)

// patience only ends a compilation that hangs.
const patience = 2 * time.Minute

// fewSteps ends a compile-time loop soon. A program that needs more is refused, which is a fair answer.
const fewSteps = 2_000_000

type compiler struct{ *driver.Driver }

func newCompiler(t testing.TB) compiler {
	c, err := cache.At(t.TempDir())
	must(t, err)
	return compiler{&driver.Driver{Cache: c, Stderr: io.Discard, Verify: true}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if fault, ok := errors.AsType[*driver.Fault](err); ok {
		t.Fatalf("%v\n%s", err, fault.Stack)
	} else if err != nil {
		t.Fatal(err)
	}
}

// compile runs the front end and the IR verifier, and insists that each diagnostic is somewhere in a file.
func (c compiler) compile(ctx context.Context, o frontend.Options) (*frontend.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := c.Compile(ctx, o)
	if err != nil {
		return nil, err
	}
	for _, d := range result.Diagnostics.Items {
		f := result.Files.File(d.Span.Start)
		if f == nil || d.Span.End < d.Span.Start || int(d.Span.End-f.Base) > len(f.Text) {
			return nil, fmt.Errorf("a diagnostic is at %v, which is in no one file: %s", d.Span, d.Message)
		}
	}
	return result, nil
}

func rendered(result *frontend.Result) string {
	var text strings.Builder
	_ = diag.Render(&text, result.Files, result.Diagnostics, false) // to memory
	return text.String()
}

// accept checks a text as the file at root. If check has no objection, nor may any later stage of the front end, and
// the result is the program; otherwise it is nil.
func (c compiler) accept(ctx context.Context, root, text string, release bool) (*frontend.Result, error) {
	o := frontend.Options{Root: root, Overlay: map[string]string{root: text}, Target: target.Host(), ComptimeSteps: fewSteps, Release: release}
	checked, err := c.compile(ctx, o)
	if err != nil {
		return nil, err
	}
	invalid := types.Invalid.String()
	if report := rendered(checked); strings.Contains(report, invalid) && !strings.Contains(text, invalid) {
		return nil, fmt.Errorf("a message shows the type of an error: %s", report)
	} else if checked.Diagnostics.HasErrors() {
		return nil, nil
	}
	o.Goal = frontend.Object
	built, err := c.compile(ctx, o)
	if err == nil && built.Diagnostics.HasErrors() {
		return nil, fmt.Errorf("check accepts what build refuses: %s", rendered(built))
	}
	return built, err
}

// emit prints a program with both back ends.
func (c compiler) emit(ctx context.Context, result *frontend.Result, work string) error {
	for _, language := range []driver.Emit{driver.EmitLLVM, driver.EmitC} {
		if err := c.translate(ctx, &driver.Request{Emit: language}, result, nil, work); err != nil {
			return err
		}
	}
	return nil
}

// translate allows one refusal: that of inline LLVM IR, which C cannot take and only LLVM can check.
func (c compiler) translate(ctx context.Context, r *driver.Request, result *frontend.Result, tools *toolchain.Toolchain, work string) error {
	var report strings.Builder
	d := *c.Driver
	d.Stderr = &report
	_, err := d.Translate(ctx, r, result, tools, work)
	if errors.Is(err, driver.ErrReported) && strings.Contains(report.String(), "error: inline LLVM IR") {
		return nil
	}
	return err
}
