"""Questions for digits.vp, and CPython's answers: `ask SEED ROUNDS`, or `answer` on stdin."""

import decimal
import math
import random
import sys


def number():
    shape = random.randrange(4)
    if shape == 0:
        return math.ldexp(1, random.randint(-1074, 1023))
    if shape == 1:
        return math.ldexp(random.random(), random.randint(-1074, 1023))
    return random.randrange(100_000) / (64 if shape == 2 else 1000)


def digits(text):
    """As 0.DIGITS times a power of ten."""
    value = decimal.Decimal(text)
    figures = "".join(map(str, value.as_tuple().digits)).strip("0")
    return f"{figures}/{value.adjusted() + 1}" if figures else "0/1"


if sys.argv[1] == "ask":
    random.seed(int(sys.argv[2]))
    edges = [0.0, 5e-324, sys.float_info.min, sys.float_info.max, 1e23, 9.5, 0.5, 0.05, 1.0, 1e22]
    for x in edges + [number() for _ in range(int(sys.argv[3]) // 4)]:
        print(x, random.choice([0, 1, 2, 3, 6, 17, 400]))
else:
    for line in sys.stdin:
        x, places = float(line.split()[0]), int(line.split()[1])
        print(digits(repr(x)), digits(f"{x:.{places}e}"), digits(f"{x:.{places}f}"))
