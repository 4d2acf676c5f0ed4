"""Questions for patterns.vp, and CPython's answers. Arguments: ask SEED ROUNDS, or answer.

A question is a line: t for text or b for bytes, flags, pos, endpos, a count, and then the pattern, the subject and a template
in hexadecimal. Positions count bytes.
"""

import random
import re
import sys
import warnings

LETTERS = list("aaaabbbcAB1_ \n-") + list("éÉıİkK\u212aſsσςΣ٣½\u00a0\x1c\0中🐍")
ATOMS = r". . \d \D \w \W \s \S \n \x61 \141 \0 \. \- \é \u00e9 \U0001F40D { } ] {} {1".split()
ANCHORS = r"^ $ \A \Z \b \b \B".split()
MEMBERS = r"a b a-c A-Z j-t \d \D \w \W \s \S \n \b \] ^ - \0-\x7f é à-ÿ α-ω \u212a ı \x80-\xff # .".split()
REPEATS = "* * * + + ? ? {2} {0} {1,} {2,} {,2} {1,3} {0,1} {,}".split()
OPENERS = "( ( ( ( (?: (?: (?P<n> (?i: (?-i: (?s: (?m: (?x: (?-x: (?im-s:".split()
PREFIXES = "(?i) (?m) (?s) (?x) (?a) (?is) (?#c)(?m)".split()
DAMAGE = list("()[]{}*+?|\\^-,:<>#P1 ") + ["(?", "(?i)", "(?#", "\\x", "\\4", "{2,1}"]
TEMPLATE = r"x é - \1 \1 \2 \g<0> \g<1> \g<n1> \n \\ \- \0 \101 \351".split()
TEMPLATE_DAMAGE = r"\ \g \g< \g<> \g<a-> \q \18 \477".split()

# What Viper refuses on purpose: possessive repeats, lookaround, atomic and conditional groups, and backreferences.
UNSUPPORTED = re.compile(r"[*+?}]\+|\(\?(<?[=!]|[>(]|P=)|\\[1-9](?![0-7]{2})|\\[89]")


class Maker:
    def __init__(self, rng):
        self.rng = rng
        self.letters = rng.choice([list("ab"), LETTERS[:15], LETTERS])
        self.names = 0

    def some(self, choices, least, most):
        return "".join(self.rng.choices(choices, k=self.rng.randint(least, most)))

    def choice(self, depth):
        return "|".join(self.sequence(depth) for _ in range(self.rng.choice([1, 1, 1, 2, 2, 3])))

    def sequence(self, depth):
        return "".join(self.item(depth) for _ in range(self.rng.choice([0, 1, 1, 1, 2, 2, 3])))

    def item(self, depth):
        if self.rng.random() < 0.1:
            return self.rng.choice(ANCHORS + [" ", "#c\n", "(?#c)"])
        atom = self.atom(depth)
        if self.rng.random() < 0.5:
            return atom
        return atom + self.rng.choice(REPEATS) + self.rng.choice(["", "", "?"])

    def atom(self, depth):
        roll = self.rng.random()
        if roll < 0.4 and depth > 0:
            opener = self.rng.choice(OPENERS)
            if opener == "(?P<n>":
                self.names += 1
                opener = f"(?P<n{self.names}>"
            return opener + self.choice(depth - 1) + ")"
        if roll < 0.75:
            return self.rng.choice(self.letters)
        if roll < 0.88:
            return self.rng.choice(ATOMS)
        return self.rng.choice(["[", "[", "[^"]) + self.some(MEMBERS, 1, 3) + "]"

    def pattern(self):
        pattern = self.choice(self.rng.randint(0, 3))
        if self.rng.random() < 0.15:
            pattern = self.rng.choice(PREFIXES) + pattern
        if self.rng.random() < 0.15:
            at = self.rng.randint(0, len(pattern))
            pattern = pattern[:at] + self.some(DAMAGE, 0, 2) + pattern[at + self.rng.randint(0, 1) :]
        return pattern


def offset(subject, position):
    if isinstance(subject, bytes) or position < 0:
        return position
    return len(subject[:position].encode())


def question(rng):
    maker = Maker(rng)
    pattern = maker.pattern()
    # CPython can take exponential time, so a long pattern gets a short subject.
    subject = maker.some(maker.letters, 0, 16 if len(pattern) < 16 else 6)
    if UNSUPPORTED.search(pattern) or len(pattern) > 60:
        return question(rng)
    template = maker.some(TEMPLATE, 0, 2) + (rng.choice(TEMPLATE_DAMAGE) if rng.random() < 0.05 else "")
    flags = sum(flag for flag in (re.I, re.M, re.S, re.X, re.A) if rng.random() < 0.15)
    window = [0, len(subject)] if rng.random() < 0.7 else sorted(rng.randint(0, len(subject)) for _ in range(2))
    numbers = [int(flags), *(offset(subject, position) for position in window), rng.choice([0, 0, 0, 0, 1, 2, -1])]
    return " ".join([rng.choice("tttb"), *map(str, numbers), *(s.encode().hex() for s in (pattern, subject, template))])


def in_hex(text):
    return (text if isinstance(text, bytes) else text.encode()).hex()


def describe(m):
    if m is None:
        return "None"
    spans = [tuple(offset(m.string, position) for position in m.span(group)) for group in range(m.re.groups + 1)]
    return f"{spans} {m.lastindex} {m.lastgroup} {in_hex(m[0])}"


def answer(line):
    kind, *numbers, source, subject, template = line.rstrip("\n").split(" ")
    flags, pos, endpos, count = map(int, numbers)
    source, subject, template = map(bytes.fromhex, (source, subject, template))
    if kind == "t":
        pos, endpos = len(subject[:pos].decode()), len(subject[:endpos].decode())
        source, subject, template = source.decode(), subject.decode(), template.decode()
    try:
        pattern = re.compile(source, flags)
    except (re.error, ValueError):
        return ["refused"]
    parts = [pattern.flags, in_hex(re.escape(source))]
    parts += [describe(find(subject, pos, endpos)) for find in (pattern.match, pattern.fullmatch, pattern.search)]
    parts += [describe(m) for m in pattern.finditer(subject, pos, endpos)]
    if pattern.groups <= 1:
        parts.append([in_hex(found) for found in pattern.findall(subject, pos, endpos)])
    parts.append([in_hex("?" if piece is None else piece) for piece in pattern.split(subject, count)])
    try:
        result, replaced = pattern.subn(template, subject, count)
        return parts + [in_hex(result), replaced]
    except (re.error, IndexError):
        return parts + ["refused"]


warnings.simplefilter("ignore")  # of classes whose meaning may change
if sys.argv[1] == "ask":
    generator = random.Random(int(sys.argv[2]))
    for _ in range(int(sys.argv[3])):
        print(question(generator))
else:
    for asked in sys.stdin:
        print(asked.strip(), *answer(asked), sep=" | ")
