import dis
import types

import sample

assert sample.middle(sample.Point(1, 2), sample.Point(y=6, x=3)).y == 4
assert "*/ \"\"\" \\" in sample.middle.__doc__
assert sample.tail("vipère") == "ipère"
assert sample.twice(lambda n: 3 * n, 2) == 18 and sample.twice(None, 2) == -1
assert sample.total([1, 2, 3]) == 6 and sample.total([]) == 0
last = sample.nodes().contents.next.contents
assert last.label == b"last" and last.mode == sample.Mode.APPEND
assert sample.delete(1, type=2, lambda_=3) == 123
assert sample.counter().contents.count == 42
assert sample.is_aligned(sample.Line.allocate())
assert sample.area(sample.Shape(sample.Shape_Kind.Rect, Rect_w=2, Rect_h=5)) == 10

p = sample.Packet.allocate(2)
p.version, p.words, p.ports, p.rest(2)[1] = 4, 5, (80, 443), 7
assert sample.describe(p) == 45450 and bytes(p)[0] == 0x45

for wrong in (lambda: sample.Point(z=1), lambda: sample.Point(1, 2, 3), lambda: sample.area(sample.Point())):
    try:
        wrong()
    except TypeError:
        continue
    raise AssertionError("no error")


def globals_in(code: types.CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return names.union(*[globals_in(inner) for inner in code.co_consts if isinstance(inner, types.CodeType)])


# The support code looks up no global, which an export might have replaced.
assert not globals_in(sample._support.__code__), globals_in(sample._support.__code__)
print("ok")
