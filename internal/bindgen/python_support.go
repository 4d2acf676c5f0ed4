package bindgen

import (
	"embed"
	"strings"

	"github.com/viper/viper/internal/target"
)

//go:embed python/*.py
var pythonFiles embed.FS

// pythonParts are the files of the support code, each after those that it imports.
const pythonParts = "library values records slices containers objects errors callbacks calls"

// supportBuiltins are the builtins that the support code and the generated code use.
const supportBuiltins = `AttributeError BaseException Exception ImportError KeyError NotImplemented NotImplementedError OSError
	OverflowError RuntimeError RuntimeWarning SyntaxError TypeError UnicodeDecodeError UnicodeEncodeError ValueError any
	bool bytearray bytes callable classmethod dict enumerate float getattr hasattr id int isinstance issubclass iter len list
	locals map memoryview object property range repr set setattr slice sorted staticmethod str super tuple type vars zip`

// support writes the code that every module runs on. It lies in a function, so that it shares no name with the library,
// whose exports may well be called max or float.
func (p *pythonWriter) support() {
	p.line("\nfrom __future__ import annotations\n\nimport builtins as _builtins\nimport ctypes as _c\nimport enum as _enum")
	p.line("\n\ndef _support():\n    import types")
	p.line("    from builtins import %s", strings.Join(strings.Fields(supportBuiltins), ", "))
	for part := range strings.FieldsSeq(pythonParts) {
		text, _ := pythonFiles.ReadFile("python/" + part + ".py") // the tests run them all
		p.line("")
		for line := range strings.Lines(string(text)) {
			switch {
			case strings.HasPrefix(line, "from ."), strings.HasPrefix(line, "from __future__"):
			case line == "\n":
				p.WriteString(line)
			default:
				p.WriteString("    " + line)
			}
		}
	}
	p.line("\n    ArgumentError.__qualname__ = ArgumentError.__name__")
	p.line("    return types.SimpleNamespace(**locals())\n\n\n_rt = _support()")
	p.line("_rt.library.name = %s", pythonText(p.name))
	p.line("_rt.library.folder = _rt.os.path.dirname(_rt.os.path.abspath(__file__))")
	p.line("_rt.library.ffi_abi = %d\nload = _rt.library.load", p.ffiABI())
}

// ffiABI returns the FFI_DEFAULT_ABI of libffi's header.
func (p *pythonWriter) ffiABI() int {
	isSystemV64 := p.target.Arch == "x86_64" && p.target.OS != "windows"
	isHardFloatArm := p.target.Family == target.Thumb && !p.target.SoftFloat
	if isSystemV64 || isHardFloatArm {
		return 2
	}
	return 1
}
