package comptime

import "math"

// Go's elementary functions can be several units wrong in the last place, and differ between
// processors. A good C library nearly always returns the nearest double, and a constant should not
// depend on whether it was computed by the compiler or by the program. So these work in wide numbers
// and round once. They leave zeros, infinities and extreme magnitudes to Go.

// moderate reports whether the magnitude of x is between tiny and limit.
func moderate(x, limit float64) bool { return math.Abs(x) > 0x1p-400 && math.Abs(x) < limit }

const (
	huge        = 0x1p400
	maxExponent = 760 // e to this overflows, and its reciprocal is 0
	maxAngle    = 0x1p45
)

func roundedExp(a wide) float64 {
	excess, power := a.exp()
	return math.Ldexp(excess.add(one).hi, power)
}

func exp(x float64) float64 {
	if !moderate(x, maxExponent) {
		return math.Exp(x)
	}
	return roundedExp(wide{hi: x})
}

func expm1(x float64) float64 {
	if !moderate(x, 700) {
		return math.Expm1(x)
	}
	return wide{hi: x}.expm1().hi
}

func logarithm(x float64, base wide) float64 {
	if x > 0 && x <= math.MaxFloat64 {
		return wide{hi: x}.log().div(base).hi
	}
	return math.Log(x)
}

func log(x float64) float64   { return logarithm(x, one) }
func log2(x float64) float64  { return logarithm(x, ln2) }
func log10(x float64) float64 { return logarithm(x, ln10) }

func log1p(x float64) float64 {
	switch {
	case x <= -1 || !moderate(x, huge):
		return math.Log1p(x)
	case math.Abs(x) < 0.5:
		return wide{hi: x}.log1p().hi
	}
	return exactSum(x, 1).log().hi
}

func pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if x == 0 || math.IsInf(x, 0) || math.IsNaN(rough) || math.IsNaN(x) || !moderate(y, huge) {
		return rough
	}
	if y == 2 {
		return x * x
	}
	exponent := wide{hi: math.Abs(x)}.log().mul(wide{hi: y})
	if math.Abs(exponent.hi) >= maxExponent {
		return rough
	}
	return math.Copysign(roundedExp(exponent), rough)
}

func cbrt(x float64) float64 {
	guess := math.Cbrt(x)
	if !moderate(x, huge) {
		return guess
	}
	square := exactProduct(guess, guess)
	return guess + wide{hi: x}.sub(square.mul(wide{hi: guess})).hi/(3*square.hi)
}

func hypot(x, y float64) float64 {
	if !moderate(x, huge) || !moderate(y, huge) {
		return math.Hypot(x, y)
	}
	return exactProduct(x, x).add(exactProduct(y, y)).sqrt().hi
}

func sin(x float64) float64 {
	if !moderate(x, maxAngle) {
		return math.Sin(x)
	}
	s, _ := sinCos(x)
	return s.hi
}

func cos(x float64) float64 {
	if !moderate(x, maxAngle) {
		return math.Cos(x)
	}
	_, c := sinCos(x)
	return c.hi
}

func tan(x float64) float64 {
	if !moderate(x, maxAngle) {
		return math.Tan(x)
	}
	s, c := sinCos(x)
	return s.div(c).hi
}

func atan2(y, x float64) float64 {
	if !moderate(x, huge) || !moderate(y, huge) {
		return math.Atan2(y, x)
	}
	return angle(math.Atan2(y, x), wide{hi: y}, wide{hi: x})
}

// otherSide returns the square root of 1 - x*x.
func otherSide(x float64) wide { return one.sub(exactProduct(x, x)).sqrt() }

func asin(x float64) float64 {
	if !moderate(x, 1) {
		return math.Asin(x)
	}
	side := otherSide(x)
	return angle(math.Atan2(x, side.hi), wide{hi: x}, side)
}

func acos(x float64) float64 {
	if !moderate(x, 1) {
		return math.Acos(x)
	}
	side := otherSide(x)
	return angle(math.Atan2(side.hi, x), side, wide{hi: x})
}

// sinhCosh returns twice the two.
func sinhCosh(x float64) (sinh, cosh wide) {
	up, down := wide{hi: x}.expm1(), wide{hi: -x}.expm1()
	return up.sub(down), up.add(down).add(wide{hi: 2})
}

func sinh(x float64) float64 {
	if !moderate(x, 700) {
		return math.Sinh(x)
	}
	s, _ := sinhCosh(x)
	return s.hi / 2
}

func cosh(x float64) float64 {
	if !moderate(x, 700) {
		return math.Cosh(x)
	}
	_, c := sinhCosh(x)
	return c.hi / 2
}

func tanh(x float64) float64 {
	if !moderate(x, 700) {
		return math.Tanh(x)
	}
	s, c := sinhCosh(x)
	return s.div(c).hi
}
