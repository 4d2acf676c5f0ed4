package comptime

import (
	"math"

	"github.com/viper/viper/internal/ir"
)

var quietNaN = math.Float64frombits(0x7FF8 << 48)

// mathCost is the steps that a function takes whose result has to be rounded.
const mathCost = 400

// mathNatives makes libm: each function for doubles, and with the suffix f for floats.
func mathNatives() map[string]*native {
	all := map[string]*native{}
	define := func(name string, arity int, run func(t *thread, of ir.Class, a []uint64) float64) {
		for suffix, of := range map[string]ir.Class{"": ir.F64, "f": ir.F32} {
			all[name+suffix] = &native{arity, func(t *thread, a []uint64) uint64 {
				result := run(t, of, a)
				return convert(of, choose(math.IsNaN(result), quietNaN, result))
			}}
		}
	}
	unary := func(cost int64, functions map[string]func(float64) float64) {
		for name, f := range functions {
			define(name, 1, func(t *thread, of ir.Class, a []uint64) float64 {
				t.spend(cost)
				return f(toFloat(of, a[0]))
			})
		}
	}
	binary := func(cost int64, functions map[string]func(x, y float64) float64) {
		for name, f := range functions {
			define(name, 2, func(t *thread, of ir.Class, a []uint64) float64 {
				t.spend(cost)
				return f(toFloat(of, a[0]), toFloat(of, a[1]))
			})
		}
	}

	unary(0, map[string]func(float64) float64{
		"sqrt": math.Sqrt, "fabs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc,
		"round": math.Round, "rint": math.RoundToEven, "nearbyint": math.RoundToEven,
	})
	unary(mathCost, map[string]func(float64) float64{
		"exp": exp, "exp2": func(x float64) float64 { return pow(2, x) }, "expm1": expm1,
		"log": log, "log2": log2, "log10": log10, "log1p": log1p, "cbrt": cbrt,
		"sin": sin, "cos": cos, "tan": tan, "asin": asin, "acos": acos,
		"atan": func(x float64) float64 { return atan2(x, 1) },
		"sinh": sinh, "cosh": cosh, "tanh": tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma,
		"lgamma": func(x float64) float64 {
			y, _ := math.Lgamma(x)
			return y
		},
	})
	binary(0, map[string]func(x, y float64) float64{
		"copysign": math.Copysign,
		"fmin":     func(x, y float64) float64 { return choose(x < y || math.IsNaN(y), x, y) },
		"fmax":     func(x, y float64) float64 { return choose(x > y || math.IsNaN(y), x, y) },
	})
	binary(mathCost, map[string]func(x, y float64) float64{
		"pow": pow, "atan2": atan2, "hypot": hypot, "fmod": math.Mod, "remainder": math.Remainder,
	})

	define("ldexp", 2, func(_ *thread, of ir.Class, a []uint64) float64 {
		return math.Ldexp(toFloat(of, a[0]), int(int32(a[1])))
	})
	define("frexp", 2, func(t *thread, of ir.Class, a []uint64) float64 {
		fraction, exponent := math.Frexp(toFloat(of, a[0]))
		t.storeBits(a[1], 4, uint64(exponent))
		return fraction
	})
	define("modf", 2, func(t *thread, of ir.Class, a []uint64) float64 {
		x := toFloat(of, a[0])
		t.storeBits(a[1], t.sizeOf(of), convert(of, math.Trunc(x)))
		return math.Copysign(choose(math.IsInf(x, 0), 0, x-math.Trunc(x)), x)
	})
	define("nextafter", 2, func(_ *thread, of ir.Class, a []uint64) float64 {
		x, y := toFloat(of, a[0]), toFloat(of, a[1])
		return choose(of == ir.F32, float64(math.Nextafter32(float32(x), float32(y))), math.Nextafter(x, y))
	})
	return all
}
