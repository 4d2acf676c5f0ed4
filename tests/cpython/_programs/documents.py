"""Questions for documents.vp, and CPython's answers: `ask SEED ROUNDS`, or `answer` on stdin.

A question is a document in hexadecimal, on one line.
"""

import json
import math
import random
import sys


def text():
    return "".join(random.choices('ab "\\/\b\f\n\r\t\0\x1f\x7fé\u2028中\uffff🐍', k=random.choice([0, 1, 3, 30])))


def some(make):
    return [make() for _ in range(random.randrange(3))]


def whole():
    return random.choice([0, -(2**63), 2**63 - 1, random.randint(-999, 999), random.randint(-(2**63), 2**63 - 1)])


def real():
    return math.ldexp(random.random() - 0.5, random.choice([3, random.randint(-1074, 1023)]))


def tree(depth):
    members = {
        "name": text(),
        "count": whole(),
        "weight": real(),
        "flag": random.random() < 0.5,
        "table": dict(some(lambda: (text(), some(whole)))),
        "children": some(lambda: tree(depth - 1)) if depth else [],
        "unknown": some(lambda: random.choice([None, text(), real(), {"a": [True]}])),
    }
    return dict(random.sample(list(members.items()), random.randint(4, 7)))


def document():
    written = json.dumps(
        tree(2),
        indent=random.choice([None, None, 1, "\t"]),
        ensure_ascii=random.random() < 0.5,
        separators=random.choice([None, (",", ":"), (" ,\r", " : ")]),
    )
    if random.random() < 0.5:
        at = random.randrange(len(written))
        written = written[:at] + random.choice(["", *'{}[],:"\\0-.eu \n']) + written[at + random.randrange(2) :]
    return written


def typed(value, *kinds):
    if type(value) not in kinds:
        raise ValueError("wrong type")
    return value


def as_whole(value):
    if not -(2**63) <= int(typed(value, Whole)) < 2**63:
        raise ValueError("does not fit")
    return int(value)


def as_tree(value):
    """What reading into the class Tree does, given the pairs of an object."""
    result = {"name": "", "count": 0, "weight": 0.0, "flag": False, "table": {}, "children": []}
    readers = {
        "name": lambda v: typed(v, str),
        "count": as_whole,
        "weight": lambda v: float(typed(v, Whole, float)),
        "flag": lambda v: typed(v, bool),
        "table": lambda v: {k: [as_whole(n) for n in typed(ns, list)] for k, ns in typed(v, tuple)},
        "children": lambda v: [as_tree(child) for child in typed(v, list)],
    }
    for key, member in typed(value, tuple):
        if key in readers:
            result[key] = readers[key](member)
    return result


class Whole(str):
    """An integer as it was written, which keeps the sign of -0."""


def answer(written):
    try:
        pairs = json.loads(written, object_pairs_hook=tuple, parse_int=Whole)
        json.dumps(pairs, ensure_ascii=False).encode()  # refuses an unpaired surrogate
        value = as_tree(pairs)
        return json.dumps(value, allow_nan=False) + "\n" + json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False)
    except ValueError:
        return "refused"


if sys.argv[1] == "ask":
    random.seed(int(sys.argv[2]))
    for _ in range(int(sys.argv[3]) // 4):
        print(document().encode().hex())
else:
    for line in sys.stdin:
        print(answer(bytes.fromhex(line).decode()))
