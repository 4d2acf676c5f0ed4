package abi_test

import (
	"flag"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/viper/viper/internal/abi"
	"github.com/viper/viper/internal/abi/abitest"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/types"
)

var seeds = flag.Uint64("seeds", 2, "how many samples to try on each target")

// operand is an LLVM parameter or result, with the attributes that decide where it goes.
type operand struct {
	kind, extension string
	sret, byval     bool
	size, align     int64 // of a byval copy; align is also alignstack
}

func operands(t *target.Target, typ types.Type, pass abi.Pass) []operand {
	switch pass.Kind {
	case abi.Scalar:
		kind := [...]string{"void", "i1", "i8", "i16", "i32", "i64", "float", "double", "ptr"}[ir.ClassOf(typ)]
		return []operand{{kind: kind, extension: [...]string{"", "signext", "zeroext"}[pass.Extension]}}
	case abi.Indirect:
		return []operand{{kind: "ptr"}}
	case abi.OnStack:
		return []operand{{byval: true, size: layout.Size(t, typ), align: pass.StackAlign}}
	}
	var list []operand
	for _, part := range pass.Parts {
		list = append(list, operand{kind: part.String(), align: pass.StackAlign})
	}
	return list
}

var (
	declaration = regexp.MustCompile(`(?m)^declare (?:dso_local )?(.*) @f(\d+)\((.*)\)`)
	operandType = regexp.MustCompile(`\[.*\]|<.*>|%\S+|\b(i\d+|float|double|ptr)\b`)
	extension   = regexp.MustCompile(`signext|zeroext`)
	byval       = regexp.MustCompile(`byval\(%\w+\.(\w+)\) align (\d+)`)
	alignstack  = regexp.MustCompile(`alignstack\((\d+)\)`)
	floatArray  = regexp.MustCompile(`x (float|double)\]`)
	array       = regexp.MustCompile(`^\[(\d+) x (\w+)\]$`)
)

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // the patterns match only digits
	return n
}

func parse(text string, sizes map[string]int64) []operand {
	var list []operand
	for item := range strings.SplitSeq(strings.Trim(text, "{} "), ", ") {
		o := operand{kind: operandType.FindString(item), extension: extension.FindString(item), sret: strings.Contains(item, "sret(")}
		if m := byval.FindStringSubmatch(item); m != nil {
			o = operand{byval: true, size: sizes[m[1]], align: number(m[2])}
		} else if m := alignstack.FindStringSubmatch(item); m != nil {
			o.align = number(m[1])
		}
		if o.kind != "" || o.byval {
			list = append(list, o)
		}
	}
	return list
}

// places reduces operands to what the code generator sees, since several spellings mean the same registers.
func places(t *target.Target, list []operand) []string {
	var out []string
	integers := 0
	for _, o := range list {
		twoFloats := map[bool]string{false: "double", true: "[2 x float]"}[t.SoftFloat]
		kind := strings.NewReplacer("ptr", fmt.Sprint("i", 8*t.PointerSize), "<2 x float>", twoFloats).Replace(o.kind)
		if m := array.FindStringSubmatch(kind); m != nil && m[1] == "1" {
			kind = m[2]
		}
		if bits := number(strings.TrimPrefix(kind, "i")); bits > 0 && bits <= 8*t.PointerSize {
			kind = "word"
			integers++
		}
		switch {
		case o.sret:
			out = append(out, "sret")
		case t.Arch == "i686" && o.extension == "": // everything is on the stack
			size := max(o.size, map[string]int64{"word": 4, "float": 4, "i64": 8, "double": 8}[kind])
			out = append(out, slices.Repeat([]string{"word"}, int(size+3)/4)...)
		case o.byval && t.Arch == "x86_64" && integers >= 6 && o.size <= 8:
			out = append(out, "word")
		case o.byval:
			out = append(out, fmt.Sprint("copy", o.size, "@", o.align))
		case t.Arch == "x86_64" && kind == "float": // clang narrows a register whose upper half is padding
			out = append(out, "double")
		default:
			out = append(out, fmt.Sprint(kind, o.extension, "@", o.align))
		}
		if last := len(out) - 1; last >= 0 {
			out[last] = strings.TrimSuffix(out[last], "@0")
		}
	}
	return out
}

func TestSignaturesMatchClang(t *testing.T) {
	clang := testenv.Need(t, "clang-19")
	for _, machine := range target.All() {
		t.Run(machine.Triple, func(t *testing.T) {
			count := *seeds
			if machine.SoftFloat && machine.Family == target.X86 {
				count = max(count, 25) // the pairs of floats that clang finds there are in few records
			}
			for seed := range count {
				// gcc decides the odd shapes on x86-64, and the back ends' tests run those against it.
				sample, err := abitest.Generate(machine, seed, 300, machine.Triple != "x86_64-linux-gnu")
				if err != nil {
					t.Fatal(err)
				}
				compare(t, clang, machine, sample)
			}
		})
	}
}

// clangFaults matches the records for which clang 19 departs from the published convention: it drops the padding
// of an over-aligned union on i686, and lets a zero-width bit-field keep floats out of their registers on RISC-V.
// On MinGW it departs from gcc, over the records that layouttest.SuitClang names and over empty results.
var clangFaults = map[string]*regexp.Regexp{
	"x86_64-windows-gnu": regexp.MustCompile(`(union|packed|pack\(.*\n).* : |\{( \w+  : \d+[^;]*;| \w+ \w+\[0\][^;]*;)* \}`),
	"i686-linux-gnu":     regexp.MustCompile(`union.*aligned`),
	"riscv64-linux-gnu":  regexp.MustCompile(` : 0;`),
}

func compare(t *testing.T, clang string, machine *target.Target, sample *abitest.Sample) {
	var source strings.Builder
	sizes := map[string]int64{}
	for _, r := range sample.Records {
		source.WriteString(abitest.Definition(r))
		sizes[r.Name] = r.Size
	}
	for k, c := range sample.Signatures {
		c.Variadic = k%8 == 0 && len(c.Params) > 0
		fmt.Fprintf(&source, "%s; void *use%d = f%d;\n", abitest.Prototype(c, fmt.Sprint("f", k)), k, k)
	}
	cmd := exec.Command(clang, "--target="+machine.Triple, "-w", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-")
	cmd.Stdin = strings.NewReader(source.String())
	text, err := cmd.CombinedOutput()
	found := declaration.FindAllStringSubmatch(string(text), -1)
	if err != nil || len(found) != len(sample.Signatures) {
		t.Fatalf("clang declared %d functions: %v\n%s", len(found), err, text)
	}
	for _, m := range found {
		c := sample.Signatures[number(m[2])]
		shapes := definitions(append([]types.Type{c.Result}, c.Params...))
		if fault := clangFaults[machine.Triple]; fault != nil && fault.MatchString(shapes) {
			continue
		}
		call, err := abi.Classify(machine, c)
		if err != nil {
			t.Fatal(err)
		}
		result, params := operands(machine, c.Result, call.Result), []operand(nil)
		if call.Result.Kind == abi.Indirect {
			result, params = nil, []operand{{kind: "ptr", sret: true}}
		}
		for k, pass := range call.Params {
			params = append(params, operands(machine, c.Params[k], pass)...)
		}
		theirResult, theirParams := parse(m[1], sizes), parse(m[3], sizes)
		spellOutFloats(theirResult, result)
		spellOutFloats(theirParams, params)
		got := fmt.Sprint(places(machine, result), places(machine, params))
		if want := fmt.Sprint(places(machine, theirResult), places(machine, theirParams)); got != want {
			t.Errorf("%s\n got %s\nwant %s\n%s", c, got, want, shapes)
		}
	}
}

// spellOutFloats gives our spelling to each record of floats that clang passes under its own name, as it does on Arm.
func spellOutFloats(theirs, ours []operand) {
	for k := range min(len(theirs), len(ours)) {
		if strings.HasPrefix(theirs[k].kind, "%") && floatArray.MatchString(ours[k].kind) {
			theirs[k].kind = ours[k].kind
		}
	}
}

func definitions(list []types.Type) (text string) {
	for _, t := range list {
		switch t := t.(type) {
		case types.Array:
			text += definitions([]types.Type{t.Elem})
		case *types.Record:
			text += abitest.Definition(t)
			for _, f := range t.Fields {
				text += definitions([]types.Type{f.Type})
			}
		}
	}
	return text
}

func TestViperAggregates(t *testing.T) {
	machine, _ := target.Lookup("x86_64-linux-gnu")
	payload := func(fields ...types.Type) *types.Variant {
		v := &types.Variant{Payload: &types.Record{}}
		for _, typ := range fields {
			v.Payload.Fields = append(v.Payload.Fields, &types.Field{Type: typ})
		}
		return v
	}
	place := func(r *types.Record) *types.Record {
		if err := layout.Place(machine, r); err != nil {
			t.Fatal(err)
		}
		return r
	}
	renum := func(variants ...*types.Variant) types.Type {
		return place(&types.Record{Kind: types.Renum, Fields: []*types.Field{{Type: types.Int32}}, Variants: variants})
	}
	virtual := place(&types.Record{Kind: types.Class, Virtual: true, Fields: []*types.Field{{Type: types.Float32}}})
	for _, c := range []struct {
		typ  types.Type
		want string
	}{
		{types.Slice{Elem: types.Float64}, "[i64 i64]"},
		{&types.Interface{}, "[i64 i64]"},
		{renum(payload(types.Float64), payload(types.Float32), &types.Variant{}), "[i64 double]"},
		{renum(payload(types.Float64), payload(types.Int8)), "[i64 i64]"},
		{renum(payload(types.Int32, types.Float32), payload(types.Float32)), "[i64 float]"},
		{place(&types.Record{Kind: types.Tuple, Fields: []*types.Field{{Type: virtual}}}), "[i64 double]"},
	} {
		call, err := abi.Classify(machine, &types.Callable{Result: c.typ})
		if err != nil || fmt.Sprint(call.Result.Parts) != c.want {
			t.Errorf("%#v is returned as %+v, %v; want %s", c.typ, call, err, c.want)
		}
	}
}

func TestUnknownProcessor(t *testing.T) {
	machine := &target.Target{Triple: "loong64-linux-gnu", Arch: "loong64", OS: "linux", PointerSize: 8, Int64Align: 8}
	if _, err := abi.Classify(machine, &types.Callable{Result: types.Int8, Params: []types.Type{types.Str}}); err != nil {
		t.Errorf("scalars need no rules: %v", err)
	}
	if _, err := abi.Classify(machine, &types.Callable{Result: types.Slice{Elem: types.Int8}}); err == nil {
		t.Error("a convention was guessed")
	}
}
