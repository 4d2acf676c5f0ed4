package comptime

import "math"

// wide is a number of about 106 bits, held as the sum of two doubles. hi is that sum, rounded.
type wide struct{ hi, lo float64 }

var (
	one    = wide{hi: 1}
	ln2    = wide{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	ln10   = wide{math.Ln10, math.Ln10 - 0x1.26bb1bbb55516p+1}
	halfPi = [3]float64{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}
)

// exactSum returns a+b without loss.
func exactSum(a, b float64) wide {
	sum := a + b
	part := sum - a
	return wide{sum, (a - (sum - part)) + (b - part)}
}

// exactProduct returns a*b without loss. The conversion keeps Go from fusing it with a later sum.
func exactProduct(a, b float64) wide {
	product := float64(a * b)
	return wide{product, math.FMA(a, b, -product)}
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) add(b wide) wide {
	high, low := exactSum(a.hi, b.hi), exactSum(a.lo, b.lo)
	high = exactSum(high.hi, high.lo+low.hi)
	return exactSum(high.hi, high.lo+low.lo)
}

func (a wide) sub(b wide) wide { return a.add(b.neg()) }

func (a wide) mul(b wide) wide {
	p := exactProduct(a.hi, b.hi)
	return exactSum(p.hi, math.FMA(a.hi, b.lo, math.FMA(a.lo, b.hi, p.lo)))
}

func (a wide) div(b wide) wide {
	q := a.hi / b.hi
	return exactSum(q, a.sub(b.mul(wide{hi: q})).hi/b.hi)
}

func (a wide) sqrt() wide {
	root := math.Sqrt(a.hi)
	if root == 0 {
		return a
	}
	return exactSum(root, a.sub(exactProduct(root, root)).hi/(2*root))
}

func (a wide) scale(power int) wide { return wide{math.Ldexp(a.hi, power), math.Ldexp(a.lo, power)} }

// series sums first, first*x/(n+1), and so on, with stride more factors of the factorial in each term.
func series(first, x wide, n, stride float64) wide {
	sum := first
	for term := first; math.Abs(term.hi) > 0x1p-100*math.Abs(sum.hi); n += stride {
		term = term.mul(x).div(wide{hi: choose(stride == 1, n+1, (n+1)*(n+2))})
		sum = sum.add(term)
	}
	return sum
}

// exp returns e**a as (1+excess) * 2**power.
func (a wide) exp() (excess wide, power int) {
	k := math.Round(a.hi / math.Ln2)
	r := a.sub(ln2.mul(wide{hi: k}))
	return series(r, r, 1, 1), int(k)
}

// expm1 needs a to be small enough that e**a does not overflow.
func (a wide) expm1() wide {
	excess, power := a.exp()
	if power == 0 {
		return excess
	}
	return excess.add(one).scale(power).sub(one)
}

// log takes a positive number. One step of Newton's method doubles the digits of Go's answer.
func (a wide) log() wide {
	fraction, power := math.Frexp(a.hi)
	if fraction < math.Sqrt2/2 {
		power--
	}
	return a.scale(-power).sub(one).log1p().add(ln2.mul(wide{hi: float64(power)}))
}

// log1p takes a number between -1/2 and 1.
func (a wide) log1p() wide {
	guess := wide{hi: math.Log1p(a.hi)}
	excess := guess.expm1()
	return guess.add(a.sub(excess).div(excess.add(one)))
}

func sinCos(x float64) (sin, cos wide) {
	quarters := math.Round(x / halfPi[0])
	r := wide{hi: x}
	for _, part := range halfPi {
		r = r.sub(exactProduct(quarters, part))
	}
	square := r.mul(r).neg()
	sin, cos = series(r, square, 1, 2), series(one, square, 0, 2)
	for range int64(quarters) & 3 {
		sin, cos = cos, sin.neg()
	}
	return sin, cos
}

// angle corrects a guess at the direction of the point (x, y).
func angle(guess float64, y, x wide) float64 {
	sin, cos := sinCos(guess)
	return guess + y.mul(cos).sub(x.mul(sin)).div(x.mul(cos).add(y.mul(sin))).hi
}
