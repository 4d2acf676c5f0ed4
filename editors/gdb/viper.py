"""Makes gdb print Viper's values as Python's repr would. Load it with: source viper.py

The compiler describes each type through a typedef whose name, its mark, selects a method of Writer, and lists the types
that have numbers in a union. internal/backend/debug.go has both. No type is known by its own name, which a user's class
may share. The fields that are read here are those of std/_string.vp, _list.vp, _table.vp, _deque.vp and _shared.vp.

Memory may hold anything, as in a variable that is not assigned yet. So nothing runs in the program, lengths are
checked, and the work is bounded by `print elements` and `print max-depth`.
"""

from __future__ import annotations

import heapq
import math
import re
import struct
from typing import Callable, Iterable, Iterator

import gdb
import gdb.printing

DEEPEST = 60  # without `print max-depth`, since Python's own stack is limited
PAGE = 4096
UINT8 = ("byte", "uint8")
HEADER = ("__class", "__home")

# C wants each name once, so that back end adds a serial number, and the type's name with bytes escaped as _5b.
MARK = re.compile(r"__viper_([a-z]+)(?:_\d+_(\w*))?")
RENAMED = re.compile(r"(?:__viper_member_\d+|_vp)_((?:[a-zA-Z0-9]|_[0-9a-f]{2})*)")  # a member, or a field


def unescape(name: str) -> str:
    return re.sub(rb"_(..)", lambda escape: bytes([int(escape[1], 16)]), name.encode()).decode()


def as_declared(name: str) -> str:
    renamed = RENAMED.fullmatch(name)
    return unescape(renamed[1]) if renamed else name


def mark_and_name(described: gdb.Type) -> tuple[str, str]:
    """The innermost mark counts, since the user chooses the name of the typedef around it."""
    found = None
    inner = described
    while inner.code == gdb.TYPE_CODE_TYPEDEF:
        found = MARK.fullmatch(inner.name) or found
        inner = inner.target()
    if found is None:
        return "", described.name or ""
    return found[1], unescape(found[2]) if found[2] else described.name


def mark_of(described: gdb.Type) -> str:
    return mark_and_name(described)[0]


def name_of(described: gdb.Type) -> str:
    return mark_and_name(described)[1]


def code_of(value: gdb.Value) -> int:
    return value.type.strip_typedefs().code


def target_of(described: gdb.Type) -> gdb.Type:
    return described.strip_typedefs().target()


def require(is_sound: bool) -> None:
    if not is_sound:
        raise gdb.error("it is not assigned yet, or is damaged")


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""


def value_at(address: int, described: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(described.pointer()).dereference()


def element(items: gdb.Value, index: int) -> gdb.Value:
    """Gives what lies at an index from a pointer."""
    described = target_of(items.type)
    return value_at(int(items) + index * described.sizeof, described)


def checked_length(items: gdb.Value, length: int) -> int:
    """Gives a number of elements, if there is memory for the first and the last."""
    size = length * target_of(items.type).sizeof
    require(length >= 0 and int(items) + size < 1 << (8 * items.type.sizeof))
    if size > 0:
        read(int(items), 1)
        read(int(items) + size - 1, 1)
    return length


def read_c_string(address: int, most: float) -> bytes:
    """Reads to the end of one page at a time, since the next may not be there."""
    data = bytearray()
    while len(data) <= most:
        at = address + len(data)
        text, end, _ = read(at, PAGE - at % PAGE).partition(b"\0")
        data += text
        if end:
            break
    return bytes(data)


def table_entries(table: gdb.Value) -> Iterator[tuple[int, bytes]]:
    """Gives the index and the bytes of each entry in use. They are read in blocks, as most may have been removed."""
    entries, used = table["entries"], int(table["used"])
    require(0 <= int(table["count"]) <= used <= (int(table["mask"]) + 1) // 2)
    checked_length(entries, used)
    size = target_of(entries.type).sizeof
    step = max(16 * PAGE // size, 1)
    for first in range(0, used, step):
        block = read(int(entries) + first * size, min(step, used - first) * size)
        for at in range(0, len(block), size):
            if block[at : at + 4] != b"\0\0\0\0":  # the hash
                yield first + at // size, block[at : at + size]


def data_type(holder: gdb.Value, number: int) -> tuple[gdb.Type, bool]:
    """Gives the type that has a number in a value's own program or library, and whether it is a scalar."""
    table = holder.type.objfile.lookup_static_symbol("__viper_types", gdb.SYMBOL_STRUCT_DOMAIN)
    for field in table.type.fields() if table else []:
        if field.name == f"_{number}":
            return target_of(field.type), False
        if field.name == f"in_{number}":
            return field.type, True
    raise gdb.error(f"no type has the number {number}")


def numbered(holder: gdb.Value, field: str = "type") -> gdb.Type:
    return data_type(holder, int(holder[field]))[0]


def as_own_class(value: gdb.Value) -> gdb.Value:
    """Gives an object as the class that it has at run time."""
    if mark_of(value.type) != "record" or HEADER[0] not in value.type.strip_typedefs().keys() or value.address is None:
        return value
    return value_at(int(value.address), numbered(value, HEADER[0]))


def pointer_in(handle: gdb.Value) -> gdb.Value:
    return handle if code_of(handle) == gdb.TYPE_CODE_PTR else handle["object"]


def counts_address(handle: gdb.Value) -> int:
    """A weak handle points to the counts, and any other to the object that follows them."""
    pointer = pointer_in(handle)
    return int(pointer) - (0 if mark_of(handle.type) == "weak" else pointer.type.sizeof + 8)


def count_of(handle: gdb.Value) -> int:
    """Gives the number of handles that keep an object alive. It is negative while the object is ending."""
    return int.from_bytes(read(counts_address(handle), pointer_in(handle).type.sizeof), "little", signed=True)


def enum_member(value: gdb.Value) -> tuple[str | None, int]:
    """Gives the name, if there is one, and the number. In C an enum is a union, which keeps its size."""
    if code_of(value) == gdb.TYPE_CODE_ENUM:
        number, members = int(value), value.type
    else:
        number, members = int(value["value"]), target_of(value["__members"].type)
    for member in members.strip_typedefs().fields():
        if (member.enumval - number) % (1 << 64) == 0:
            return as_declared(member.name), number
    return None, number


def fields_of(value: gdb.Value) -> Iterator[tuple[str, gdb.Value]]:
    """Gives the fields that the user declared, with those of bases and of embedded records in their place."""
    for field in value.type.strip_typedefs().fields():
        if not field.name:
            yield from fields_of(value[field])
        elif field.name not in HEADER and not field.name.startswith("__padding"):
            yield as_declared(field.name), value[field]


def shortest_float32(number: float) -> float:
    for digits in range(1, 9):
        short = float(f"{number:.{digits}g}")
        if abs(short) <= 3.4028235e38 and struct.pack("f", short) == struct.pack("f", number):
            return short
    return float(f"{number:.9g}")


def referred(value: gdb.Value) -> gdb.Value:
    """Gives the object that a name stands for. C has no references, so there it is a marked pointer."""
    if value.type.code == gdb.TYPE_CODE_REF:
        return value.referenced_value()
    return value.dereference() if mark_of(value.type) == "reference" else value


class Writer:
    """Writes one value. Each method named show_MARK writes the types that have that mark."""

    def __init__(self) -> None:
        depth = gdb.parameter("print max-depth")
        self.deepest = DEEPEST if depth is None or depth < 0 else min(depth, DEEPEST)
        self.longest = gdb.parameter("print elements") or math.inf
        self.elements_left = self.longest  # for all the containers and handles in the value together
        self.depth = 0
        self.path: list[tuple[int, str]] = []  # the objects that led here, by which a cycle is seen

    def show(self, value: gdb.Value) -> str:
        try:
            value = referred(value)
            method = getattr(self, "show_" + mark_of(value.type), self.show_unmarked)
            return method(value)
        except (gdb.error, OverflowError, ValueError) as problem:
            return "<optimized out>" if "optimized out" in str(problem) else f"<unreadable: {problem}>"

    def join(self, items: Iterable, show: Callable, are_counted: bool = True) -> str:
        """Writes what stands between brackets."""
        parts = []
        self.depth += 1
        try:
            for item in items:
                if self.depth > self.deepest or are_counted and self.elements_left <= 0:
                    parts.append("...")
                    break
                self.elements_left -= are_counted
                parts.append(show(item))
        finally:
            self.depth -= 1
        return ", ".join(parts)

    def follow(self, address: int, described: gdb.Type) -> str:
        """Writes the object that a handle or a pointer leads to."""
        read(address, min(described.sizeof, 1))
        value = as_own_class(value_at(address, described))
        place = (address, name_of(value.type))
        if place in self.path or len(self.path) > DEEPEST or self.elements_left < 0:
            return "..."
        self.path.append(place)
        try:
            return self.show(value)
        finally:
            self.path.pop()

    def quote(self, data: bytes) -> str:
        """Writes text, of which one byte more than fits is enough to say that it goes on."""
        shown = data[: min(len(data), self.longest)].decode(errors="surrogateescape")
        stray_byte = re.compile(r"\\\\|\\udc([89a-f].)")
        text = stray_byte.sub(lambda escape: "\\x" + escape[1] if escape[1] else escape[0], repr(shown))
        return text + ("..." if len(data) > self.longest else "")

    def start_of(self, items: gdb.Value, length: int) -> bytes:
        return read(int(items), min(checked_length(items, length), self.longest + 1))

    def quote_bytes(self, items: gdb.Value, length: int) -> str:
        data = self.start_of(items, length)
        return repr(data[: min(length, self.longest)]) + ("..." if length > self.longest else "")

    def elements(self, items: gdb.Value, length: int) -> str:
        indexes = range(checked_length(items, length))
        return "[" + self.join(indexes, lambda index: self.show(element(items, index))) + "]"

    def arguments(self, value: gdb.Value) -> str:
        """Writes a record's fields. Those that lead elsewhere count as elements, which bounds a graph of objects."""

        def show_field(field: tuple[str, gdb.Value]) -> str:
            name, item = field
            label = "" if re.fullmatch(r"_\d+", name) else name + "="
            return label + self.show(item)

        self.elements_left -= len(self.path) > 1
        return self.join(fields_of(value), show_field, are_counted=False)

    def pairs(self, table: gdb.Value, entries: Iterable[tuple[int, bytes]]) -> str:
        def show_pair(found: tuple[int, bytes]) -> str:
            entry = element(table["entries"], found[0])
            return self.show(entry["key"]) + ": " + self.show(entry["value"])

        return "{" + self.join(entries, show_pair) + "}"

    def show_unmarked(self, value: gdb.Value) -> str:
        code = code_of(value)
        if code == gdb.TYPE_CODE_FLT:  # a swapped field has no mark
            return self.show_float(value)
        if code == gdb.TYPE_CODE_BOOL:
            return self.show_bool(value)
        if code == gdb.TYPE_CODE_INT and value.type.sizeof == 1:
            return self.show_byte(value)
        if code == gdb.TYPE_CODE_ARRAY:  # gcc drops the marks of rows
            return self.show_array(value)
        if code != gdb.TYPE_CODE_PTR:
            return value.format_string(raw=True)
        if mark_of(target_of(value.type)) == "char":
            return self.show_str(value)
        return value.format_string(raw=True) if int(value) else "None"

    def show_bool(self, value: gdb.Value) -> str:
        return str(int(value) != 0)

    def show_byte(self, value: gdb.Value) -> str:
        return gdb.Value(int(value)).format_string()  # in the radix that the user asked for

    def show_float(self, value: gdb.Value) -> str:
        number = float(value)
        return repr(shortest_float32(number) if value.type.sizeof == 4 and math.isfinite(number) else number)

    def show_char(self, value: gdb.Value) -> str:
        return self.quote(bytes([int(value) & 0xFF]))

    def show_str(self, value: gdb.Value) -> str:
        return self.quote(read_c_string(int(value), self.longest)) if int(value) else "None"

    def show_text(self, value: gdb.Value) -> str:
        length = int(value["_length"])
        if int(value["_heap"]) != 0:
            capacity = int(value["_storage"]["outside"]["capacity"])
            require(capacity == 0 or length <= capacity)  # 0 is for borrowed text
            return self.quote(self.start_of(value["_heap"], length))
        inside = value["_storage"]["inside"]
        require(0 <= length < inside.type.sizeof)
        return self.quote(bytes(int(inside[index]) & 0xFF for index in range(length)))

    def show_enum(self, value: gdb.Value) -> str:
        member, number = enum_member(value)
        return name_of(value.type) + (f".{member}" if member else f"({number})")

    def show_array(self, value: gdb.Value) -> str:
        described = target_of(value.type)
        length = value.type.strip_typedefs().range()[1] + 1
        if mark_of(described) == "char":
            data = bytes(int(value[index]) & 0xFF for index in range(min(length, self.longest + 1)))
            return self.quote(data.partition(b"\0")[0])
        if value.address is None:
            return "[" + self.join(range(length), lambda index: self.show(value[index])) + "]"
        return self.elements(value.address.cast(described.pointer()), length)

    def show_slice(self, value: gdb.Value) -> str:
        items, length = value["data"], int(value["len"])
        if mark_of(target_of(items.type)) == "char":
            return self.quote(self.start_of(items, length))
        if mark_and_name(target_of(items.type)) == UINT8:
            return self.quote_bytes(items, length)
        return self.elements(items, length)

    def show_list(self, value: gdb.Value) -> str:
        items, length = value["_items"], int(value["_length"])
        require(length <= int(value["_capacity"]))
        if mark_and_name(target_of(items.type)) == UINT8:
            return f"bytearray({self.quote_bytes(items, length)})"
        return self.elements(items, length)

    def show_dict(self, value: gdb.Value) -> str:
        return self.pairs(value["_table"], table_entries(value["_table"]))

    def show_set(self, value: gdb.Value) -> str:
        table = value["_table"]
        keys = self.join(table_entries(table), lambda found: self.show(element(table["entries"], found[0])["key"]))
        return "{" + keys + "}" if keys else "set()"

    def show_defaultdict(self, value: gdb.Value) -> str:
        return f"defaultdict({self.show(value['default_factory'])}, {self.show(value['_items'])})"

    def show_counter(self, value: gdb.Value) -> str:
        table = value["_counts"]["_table"]
        at = target_of(table["entries"].type).strip_typedefs()["value"].bitpos // 8

        def count(found: tuple[int, bytes]) -> int:
            return struct.unpack_from("<i", found[1], at)[0]

        wanted = min(int(table["count"]), self.longest + 1)
        commonest = heapq.nlargest(max(wanted, 1), table_entries(table), key=count)
        return f"Counter({self.pairs(table, commonest) if commonest else ''})"

    def show_deque(self, value: gdb.Value) -> str:
        ring = value["_ring"]
        items, head, length = ring["items"], int(ring["head"]), int(ring["length"])
        capacity = checked_length(items, int(ring["capacity"]))
        require(0 <= length <= capacity and capacity & (capacity - 1) == 0)
        shown = self.join(range(length), lambda index: self.show(element(items, (head + index) % capacity)))
        bound = f", maxlen={int(value['_maxlen'])}" if int(value["_bounded"]) else ""
        return f"deque([{shown}]{bound})"

    def show_tuple(self, value: gdb.Value) -> str:
        names = [name for name, _ in fields_of(value)]
        if names and names[0] != "_0":  # a NamedTuple
            return self.show_record(value)
        return "(" + self.arguments(value) + (",)" if len(names) == 1 else ")")

    def show_record(self, value: gdb.Value) -> str:
        value = as_own_class(value)
        return f"{name_of(value.type)}({self.arguments(value)})"

    def show_renum(self, value: gdb.Value) -> str:
        variant, _ = enum_member(value["__tag"])
        require(variant is not None)
        fields = dict(fields_of(value))
        payload = f"({self.arguments(fields[variant])})" if variant in fields else ""
        return f"{name_of(value.type)}.{variant}{payload}"

    def show_optional(self, value: gdb.Value) -> str:
        variant, number = enum_member(value["__tag"])
        require(variant is not None)
        return self.show(value["Some"]["value"]) if number else "None"

    def show_opaque(self, value: gdb.Value) -> str:
        """For a type that the C back end describes only as bytes."""
        return f"<{name_of(value.type)} {self.quote_bytes(value[0].address, value.type.sizeof)}>"

    def show_cell(self, value: gdb.Value) -> str:
        return self.show(next(fields_of(value))[1])

    def show_function(self, value: gdb.Value) -> str:
        return f"<{name_of(value.type)}>"

    show_generator = show_function

    def show_closure(self, value: gdb.Value) -> str:
        return f"<{name_of(numbered(value))}>" if int(value["type"]) else "None"

    show_iterator = show_closure

    def show_interface(self, value: gdb.Value) -> str:
        if int(value["type"]) == 0:
            return "None"
        described, is_scalar = data_type(value, int(value["type"]))
        if not is_scalar:
            return self.follow(int(value["data"]), described)
        if value.address is None:
            return f"<{name_of(described)}>"
        return self.show(value_at(int(value["data"].address), described))

    def show_shared(self, handle: gdb.Value) -> str:
        address = int(pointer_in(handle))
        if address == 0:
            return "None"
        require(count_of(handle) != 0)
        declared = target_of(handle.type) if code_of(handle) == gdb.TYPE_CODE_PTR else numbered(handle)
        return self.follow(address, declared)

    def show_weak(self, handle: gdb.Value) -> str:
        pointer = pointer_in(handle)
        if int(pointer) == 0:
            return "None"
        if count_of(handle) <= 0:
            return "<weakref; dead>"
        address = int(pointer) + pointer.type.sizeof + 8
        declared = handle["object"].type if code_of(handle) == gdb.TYPE_CODE_PTR else numbered(handle)
        return f"<weakref to {name_of(as_own_class(value_at(address, declared)).type)} at {address:#x}>"


class Printer:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        text = Writer().show(self.value)
        try:
            gdb.Value(text)
        except UnicodeError:  # the terminal's character set lacks a letter
            return text.encode("ascii", "backslashreplace").decode()
        return text


def viper(value: gdb.Value) -> Printer | None:
    """Finds a value's printer. gdb lists it under this function's name."""
    described = value.type.target() if value.type.code == gdb.TYPE_CODE_REF else value.type
    return Printer(value) if mark_of(described) else None


class Handles(gdb.Function):
    """$handles(x) is the number of handles that keep alive the object of the shared or weak x."""

    def invoke(self, handle: gdb.Value) -> int:
        handle = referred(handle)
        if mark_of(handle.type) not in ("shared", "weak"):
            raise gdb.GdbError("$handles takes a shared or a weak handle")
        return max(count_of(handle), 0) if int(pointer_in(handle)) else 0


def select_panicking_frame(_: gdb.StopEvent) -> None:
    """A panic stops the program deep in the run time, so this goes up to the user's innermost call."""
    is_panic = False
    frame = gdb.newest_frame()
    for _ in range(DEEPEST):
        source = frame.find_sal().symtab
        path = source.filename if source else ""
        is_library = re.match(r"(\./)?std/", path) is not None
        if path.endswith(".vp") and not is_library:
            if is_panic and frame != gdb.selected_frame():  # as it is if this script was loaded twice
                frame.select()
                gdb.execute("frame")
            return
        is_panic = is_panic or is_library and (frame.name() or "").endswith("stop_for_debugger")
        frame = frame.older()
        if frame is None:
            return


gdb.events.stop.connect(select_panicking_frame)
gdb.printing.register_pretty_printer(None, viper, replace=True)
Handles("handles")
