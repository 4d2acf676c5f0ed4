"""Questions for floats.vp, and CPython's answers: `ask SEED ROUNDS`, or `answer` on stdin."""

import decimal
import math
import random
import struct
import sys

decimal.getcontext().prec = 2000


def from_bits(code, bits):
    return struct.unpack("<" + code, bits.to_bytes(struct.calcsize(code), "little"))[0]


def near_midpoint():
    """A midpoint of two doubles or floats, or a number that differs from one only in a late digit."""
    code, width, fields = random.choice([("d", 52, 2047), ("f", 23, 255)])
    field = random.choice([0, 1, fields - 1, random.randrange(fields), fields // 2 + random.randint(-10, 70)])
    bits = field << width | random.choice([0, (1 << width) - 1, random.getrandbits(width), random.getrandbits(width)])
    low, high = (decimal.Decimal(from_bits(code, n)) for n in (bits, bits + 1))
    if high.is_infinite():
        high = decimal.Decimal(2) ** (fields // 2 + 1)
    middle = (low + high) / 2
    if random.randrange(2):
        return f"{middle:.{random.choice([15, 16, 17, 18, 19, 20, 40])}e}"
    return format(middle + random.randint(-1, 1) * middle.scaleb(-random.choice([25, 800])), random.choice("ef"))


def question():
    shape = random.randrange(8)
    if shape == 0:
        return repr(from_bits("d", random.getrandbits(64)))
    if shape == 1:
        return repr(math.ldexp(random.choice([1, 1, 3, 1 - 2**-53]), random.randint(-1074, 1022)))
    if shape == 2:  # ties and short numbers
        return repr(random.randrange(-100_000, 100_000) / random.choice([1, 2, 64, 1000, 997, 0.2, 0.02]))
    if shape == 3:
        return f"{random.randrange(10 ** random.randint(1, 22))}e{random.randint(-360, 320)}"
    if shape == 4:
        return f"{random.randrange(10 ** random.randint(1, 20))}e{random.randint(-30, 30)}"
    if shape == 5:  # mostly malformed
        return "".join(random.choices([*"0019._e+-", "inf", "nan"], k=random.randint(0, 6)))
    return near_midpoint()


def nearest_single(text):
    """Rounding to a double first could round twice, so its neighbours are compared with the exact number."""
    x = float(text)
    if not 1e-50 < abs(x) < 1e39:
        return x * math.inf if abs(x) > 1 else x * 0
    exact = abs(decimal.Decimal(text))
    guess = int.from_bytes(struct.pack("<f", min(abs(x), from_bits("f", 0x7F7FFFFF))), "little")

    def distance(bits):
        return abs(decimal.Decimal(min(from_bits("f", bits), 2.0**128)) - exact), bits % 2

    return math.copysign(from_bits("f", min(range(max(guess - 1, 0), guess + 2), key=distance)), x)


def answer(text, places):
    try:
        x = float(text)
    except ValueError:
        return ["invalid"]
    printed = f"{x:.{places}e} {x:.{places}f} {x:.{places}g}"
    return x, printed, round(x, places), round(x / 2, -places), nearest_single(text)


if sys.argv[1] == "ask":
    random.seed(int(sys.argv[2]))
    for _ in range(int(sys.argv[3])):
        print(question(), random.choice([0, 1, 2, random.randint(0, 20), random.randint(0, 20), random.randint(0, 400)]))
else:
    for line in sys.stdin:
        text, _, places = line.partition(" ")
        print(*answer(text, int(places)))
