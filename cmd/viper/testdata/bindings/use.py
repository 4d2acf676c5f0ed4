"""Calls kit.vp. What it prints is checked too."""

import array
import copy
import ctypes
import errno
import gc
import inspect
import pickle
import sys
import threading
import warnings
from typing import Any, Callable

import kit
from kit import Cart, Point, Wheel


def raises(kind: Any, call: Callable[[], object], text: str = "") -> Any:
    try:
        call()
    except kind as error:
        assert text in str(error), error
        return error
    raise AssertionError(f"no {kind.__name__}")


def test_numbers() -> None:
    assert kit.narrow(255, -128) == 127 and kit.add(ctypes.c_int(1), True) == 2 and kit.max(1, 2) == 2
    raises(OverflowError, lambda: kit.narrow(300), "narrow(), argument a: 300 is not between 0 and 255")
    raises(OverflowError, lambda: kit.narrow(0, c=1e39))
    raises(OverflowError, lambda: kit.narrow(0, d=-1))
    raises(TypeError, lambda: kit.add(1.5), "expected an integer, not float")
    raises(ctypes.ArgumentError, lambda: kit.add("1"))
    pixel = kit.Pixel(level=9, bits=7, row=(1, 2))
    for field, value in (("level", 256), ("bits", 8), ("row", (1, 40000))):
        raises(OverflowError, lambda: setattr(pixel, field, value))
    raises(OverflowError, lambda: pixel.row.__setitem__(0, 40000))
    assert (kit.level(pixel), pixel.bits, list(pixel.row)) == (9, 7, [1, 2])
    assert kit.level(ctypes.byref(pixel)) == kit.level(ctypes.pointer(pixel)) == 9
    raises(OverflowError, lambda: kit.Mixed(2**31))
    raises(OverflowError, lambda: kit.total([1, 2**31]))
    raises(OverflowError, lambda: kit.grow([2**31]))


def test_signatures() -> None:
    assert kit.add(1) == 3 and kit.add(b=5, a=1) == 6 and kit.add.__doc__ == "Adds two numbers."
    assert str(inspect.signature(kit.greet)) == "(name, times=1, *, end='!')"
    assert str(inspect.signature(kit.size_of)) == "(items=None)"
    assert str(inspect.signature(kit.joined)) == "(parts, sep=', ')" and str(inspect.signature(kit.half)) == "(n=None)"
    assert kit.flip() is kit.Mode.WRITE and kit.middle(Point(0, 4)).y == 3 and kit.middle((0, 0), Point(8, 0)).x == 4
    assert (kit.note_down(), kit.note_down(), kit.note_down([])) == (1, 2, 1)
    assert Cart.__doc__ == "Holds things." and Cart.total.__doc__ == "The sum of the items."


def test_containers() -> None:
    assert kit.greet("é\0", 2, end=".") == "hello é\0." * 2 and len(kit.greet("x" * 10000)) == 10007
    assert kit.tail("a text that is too long to lie inside a String") == "a text that is too long to lie inside a String"
    raises(ValueError, lambda: kit.words("a\0b"), "NUL")
    raises(TypeError, lambda: kit.greet(None))
    assert kit.words("a bc") == ["a", "bc"] and kit.joined(("a", "b")) == "a, b"
    raises(TypeError, lambda: kit.joined("ab"))
    assert kit.divide(7, 2) == (3, 1) and kit.swap(("a", [1])) == ([1], "a")
    raises(TypeError, lambda: kit.swap(("a",)))
    assert kit.half(5) == 2.5 and kit.half(None) is None and kit.shout("a") == "A" and kit.shout(None) is None
    assert pickle.loads(pickle.dumps((kit.half(5), kit.divide(7, 2)))) == (2.5, (3, 1))
    assert kit.size_of() == -1 and kit.size_of([1, 2.5]) == 2
    rows = kit.echo([("a", None, Point(1, 2)), ("b", 5, Point())])
    assert [(name, n, point.y) for name, n, point in rows] == [("a", None, 2), ("b", 5, 0)]


def test_changes() -> None:
    items = [7]
    kit.grow(items)
    raises(RuntimeError, lambda: kit.grow(items, True), "late")
    assert items == [7, 1, 2]
    raises(TypeError, lambda: kit.grow((1,)), "changed a copy")
    raises(ValueError, lambda: kit.grow_both(items, items), "twice")
    row = [1]
    rows = [row, row]
    kit.bump(rows)
    assert rows == [[2], [1]] and rows[0] is row
    table = {"a": 1}
    assert kit.counts(["a", "bc"], table) == {1, 2} and table == {"a": 2, "bc": 1}


def test_records_of_c() -> None:
    """What the C functions take and give still works."""
    assert kit.half(kit.Optional_int(tag=1, Some_value=5)).Some_value == 2.5 and kit.divide(7, 2).v1 == 1
    secret = kit.secret_new()
    kit.grow(kit.secret_codes(secret))
    assert kit.length_of(kit.secret_codes(secret)) == 3
    kit.secret_free(secret)
    raises(TypeError, lambda: kit.secret_codes(None))


def test_buffers() -> None:
    values = array.array("d", [1, 2])
    kit.scale(values, 2)
    kit.scale(memoryview(values)[1:], 2)
    assert list(values) == [2, 8]
    data = bytearray(b"ab")
    assert kit.where(data) == kit.where(memoryview(data).toreadonly()) == ctypes.addressof(ctypes.c_char.from_buffer(data))
    assert kit.total(array.array("b", [1, 2])) == kit.total(range(3)) == 3 and kit.total(array.array("i")) == 0
    for copied in (array.array("f", [1]), memoryview(values).toreadonly(), (1.0,), memoryview(values)[::-1]):
        raises(TypeError, lambda: kit.scale(copied, 2), "changed a copy")
    numbers = [1, 2]
    kit.scale(numbers, 1.5)
    point = Point(1, 1)
    shared = (Point * 1)(point)
    kit.shift([point])
    kit.shift(shared)
    assert numbers == [1.5, 3] and point.x == shared[0].x == 2


def test_numpy() -> None:
    if "numpy" not in sys.argv:
        return
    import numpy

    grid = numpy.ones((2, 2))
    kit.scale(grid, 3)
    points = numpy.zeros(2, dtype=[("x", "f8"), ("y", "f8")])
    kit.shift(points)
    assert grid.sum() == 12 and list(points["x"]) == [1, 1] and kit.total(numpy.arange(4)) == 6
    raises(TypeError, lambda: kit.scale(grid[:, 0], 2), "changed a copy")
    raises(TypeError, lambda: kit.scale(numpy.ones(2, dtype=">f8"), 2), "changed a copy")
    raises(TypeError, lambda: kit.total(numpy.ones(2)))


def test_exceptions() -> None:
    raises(ValueError, lambda: kit.parse("x"), "'x'")
    error = raises(kit.ParseError, lambda: kit.parse(""), "nothing to read")
    assert type(error) is kit.Truncated and isinstance(error, ValueError)
    assert raises(KeyError, lambda: kit.parse("key")).args == ("key",)
    raises(kit.Empty, lambda: kit.parse("queue"))
    error = raises(FileNotFoundError, lambda: kit.first_line("no such file"))
    assert (error.errno, error.filename) == (errno.ENOENT, "no such file")
    raises(ValueError, lambda: Cart("x", size=-1), "a wheel has a size")


def test_callbacks() -> None:
    assert kit.apply_twice(lambda n: kit.add(n), 1) == 5
    raises(OverflowError, lambda: kit.apply_twice(lambda n: 300, 1))
    out = ctypes.c_int(5)
    raises(ZeroDivisionError, lambda: kit.last_zero(lambda n: n // 0, out))
    assert out.value == 0
    assert kit.sum_point(lambda n, p: Point(p.x + n, p.y * 10)) == 33
    assert kit.sum_box(lambda x: kit.Box(Point(x, 0), Point(0, 4))) == 4.5
    assert kit.sum_mixed(lambda m: kit.Mixed(m.count + 10, m.weight, m.codes)) == 18
    raises(TypeError, lambda: kit.sum_point(lambda n, p: None))
    seen = []
    kit.on_thread(lambda n: seen.append(kit.add(n)) or 0)
    assert seen == [9]
    raises(KeyError, lambda: kit.on_thread(lambda n: {}[n]))


def test_classes() -> None:
    cart = Cart("mine", size=3)
    assert cart.add(1).add(2) is cart and cart.label() == "cart mine" and str(cart) == "mine: [1, 2]"
    cart += 4
    assert (len(cart), cart[2], list(cart), cart.view(), cart.total) == (3, 4, [1, 2, 4], [1, 2, 4], 7)
    cart.total = 5
    cart.name = "yours"
    assert (cart.items, cart.name, cart.note) == ([5], "yours", None)
    raises(TypeError, lambda: cart.items.append(6), "a change would be lost")
    cart.items += [6]
    assert cart.items == [5, 6] and type(copy.copy(cart.items)) is list
    shed = kit.Shed([Wheel(3)], [kit.Point(1, 2)])
    raises(TypeError, lambda: setattr(shed.wheels[0], "size", 4), "a change would be lost")
    raises(TypeError, lambda: setattr(shed.corners[0], "x", 4), "a change would be lost")
    shed.corners = shed.corners * 2
    assert kit.widest(list(shed.wheels)).size == 3 and len(shed.corners) == 2
    cart.place.x = 3
    assert cart.place.x == 3
    cart.note = "fragile"
    assert cart.note == "fragile"
    cart.note = None
    assert cart.note is None and cart != Cart.empty() and cart != 5 and Cart("a") == kit.make_cart("b")
    assert kit.larger(Cart.empty(), cart) is cart and kit.larger(cart) is cart
    raises(TypeError, lambda: kit.larger(Wheel()), "expected Cart, not Wheel")
    raises(TypeError, lambda: Cart.__new__(Cart).label())
    raises(TypeError, lambda: copy.copy(cart))
    raises(AttributeError, lambda: setattr(cart, "nmae", 1))
    assert kit.Pair(1) == kit.Pair(left=1, right="r") != kit.Pair(2) and repr(kit.Pair(1)) == "Pair(left=1, right='r')"
    tag = kit.Tag("".join(["a", "b"]))
    clutter = [bytes(2) + bytes(1) for _ in range(100)]
    assert tag.text == "ab" and clutter
    tag.rename("a name that is too long to lie inside its String")
    Cart("another name, which would take the first one's room")
    assert tag.text == "a name that is too long to lie inside its String"
    raises(TypeError, lambda: kit.count_unique([kit.Unique(1)]), "cannot be copied")


def test_lifetimes() -> None:
    gc.collect()
    assert kit.count_alive() == 0
    cart = Cart("mine", size=3)
    wheel, spare = cart.wheel, cart.spare()
    wheel.size, spare.size = 4, 9
    assert (cart.wheel.size, cart.spare().size, kit.count_alive()) == (4, 1, 3)
    del cart, spare
    assert (wheel.size, kit.count_alive()) == (4, 2)
    del wheel
    assert kit.find_wheel(0) is None and kit.find_wheel(5).size == 5
    wheels = kit.wheels(3)
    first = wheels[0]
    assert kit.widest(wheels).size == 2 and wheels[0] is first
    assert kit.widest(wheels, 5).size == wheels[2].size == 7
    del wheels, first
    assert kit.count_alive() == 0
    kit.stock().left += 1
    assert kit.stock().left == 6


def test_parts() -> None:
    first, second = [1], [2]
    rows = [first, second]
    kit.flip_rows(rows)
    assert (first, second) == ([1], [2]) and rows[0] is second
    near, far = Point(1, 1), Point(2, 2)
    points = [near, far]
    kit.flip_points(points)
    assert (near.x, far.x) == (1, 2) and points[0] is far

    shed = kit.Shed([Wheel(3)])
    wheel = kit.wheel_in(shed, 0)
    shed.wheels = [Wheel(4)]
    job = kit.job("".join(["a", "b"]))
    clutter = [bytes(2) + bytes(1) for _ in range(100)]
    assert (wheel.size, job.name) == (3, b"ab") and clutter
    del shed, wheel

    wall = kit.Wall()
    wall.hook.hang(Wheel(7))
    assert kit.count_alive() == 1
    wall.rest = Wheel(1)
    raises(TypeError, lambda: setattr(wall.rest, "size", 2), "a change would be lost")
    raises(TypeError, lambda: setattr(wall[1], "size", 2), "a change would be lost")

    class Both(kit.Unique, kit.Tag):
        pass

    raises(TypeError, lambda: Both(1).text, "which is no Tag")


def test_hierarchies() -> None:
    assert kit.hear(kit.Dog(4)) == "woof" and kit.hear(kit.Animal(2)) == "..."
    dog = kit.adopt()
    assert type(dog) is kit.Dog and dog.legs == 4
    kit.abandon(dog)
    assert kit.size_on(kit.Spare(7)) == 7
    first, second = kit.Node(1), kit.Node(2)
    assert kit.chain([first, second]) is first and first.next is second and kit.chain([]) is None
    del second
    assert first.next.value == 2 and first.next.next is None


def test_threads() -> None:
    def work(start: int) -> None:
        for key in range(start, start + 300):
            kit.remember(key)

    threads = [threading.Thread(target=work, args=(300 * i,)) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert kit.remember(0) == 1200


def test_concurrent() -> None:
    """The callback waits for another thread's call, which could not start if calls took turns."""

    def wait_for_other(n: int) -> int:
        other = threading.Thread(target=kit.add, args=(1,))
        other.start()
        other.join()
        return n

    kit.load(concurrent=True)
    assert kit.apply_twice(wait_for_other, 4) == 4
    kit.load()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert kit.apply_twice(wait_for_other, 4) == 4
    assert len(caught) == 1 and "will overlap" in str(caught[0].message)
    kit.load()


def test_output() -> None:
    def answer(question: bytes) -> str:
        print("during")
        return question.decode() + "é"

    print("one")
    kit.say("two")
    print(kit.ask(answer))


for name, test in list(globals().items()):
    if name.startswith("test_"):
        test()
gc.collect()
assert kit.count_alive() == 0
