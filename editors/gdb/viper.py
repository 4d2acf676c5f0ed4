"""Makes gdb print Viper's handles and optionals. Load it with: source viper.py

The compiler marks each such type with a typedef, and lists the types that have numbers in a union.
internal/backend/llvm/debughandle.go writes both, and std/_shared.vp has the layout of the counts.
"""

import gdb

DEEPEST = 8  # shared objects inside one another
HEADER = ("__class", "__home")


def word_type():
    return gdb.lookup_type("void").pointer()


def counts_size():
    return word_type().sizeof + 8


def count_of(address):
    """Gives the number of handles to the object at an address, or 0 if it has ended or is ending."""
    word = word_type()
    count = int(gdb.Value(address - counts_size()).cast(word.pointer()).dereference())
    ending = 1 << (8 * word.sizeof - 1)
    return count if count < ending else 0


def numbered(number):
    """Gives the type that has a number at run time."""
    table = gdb.lookup_type("union __viper_types")
    try:
        return table["_%d" % number].type.target()
    except KeyError:
        raise gdb.error("no type has the number %d" % number) from None


def is_pointer(handle):
    return handle.type.strip_typedefs().code == gdb.TYPE_CODE_PTR


def address_in(handle):
    return int(handle if is_pointer(handle) else handle["object"])


def object_at(address, declared):
    """Gives an object as the class that it has at run time."""
    value = gdb.Value(address).cast(declared.pointer()).dereference()
    if HEADER[0] not in declared.keys():
        return value
    actual = numbered(int(value[HEADER[0]]))
    return value.address.cast(actual.pointer()).dereference()


def show_fields(value):
    if HEADER[0] not in value.type.keys():
        return value.format_string()
    shown = []
    for field in value.type.fields():
        if field.name not in HEADER:
            label = field.name + " = " if field.name else ""
            shown.append(label + value[field].format_string())
    return "{%s}" % ", ".join(shown)


class Walk:
    """Shows each object once in a value, so that a cycle ends."""

    def __init__(self):
        self.depth = 0
        self.seen = set()

    def show(self, value):
        address = int(value.address)
        if address in self.seen:
            return "<shown above>"
        if self.depth == DEEPEST:
            return "{...}"
        self.seen.add(address)
        self.depth += 1
        try:
            return show_fields(value)
        finally:
            self.depth -= 1
            if self.depth == 0:
                self.seen.clear()


walk = Walk()


def heading(value):
    address = int(value.address)
    return "%s at %#x (count %d)" % (value.type.name, address, count_of(address))


def show_shared(handle):
    address = address_in(handle)
    if address == 0:
        return "None"
    declared = handle.type.strip_typedefs().target() if is_pointer(handle) else numbered(int(handle["type"]))
    value = object_at(address, declared)
    return "%s %s" % (heading(value), walk.show(value))


def show_weak(handle):
    if address_in(handle) == 0:
        return "None"
    address = address_in(handle) + counts_size()
    if count_of(address) == 0:
        return "weak, ended"
    declared = handle["object"].type if is_pointer(handle) else numbered(int(handle["type"]))
    return "weak, alive: " + heading(object_at(address, declared))


def show_erased(handle):
    """Names what a Callable or an Iterator holds."""
    number = int(handle["type"])
    return "<%s>" % numbered(number).name if number else "None"


def show_optional(optional):
    if int(optional["__tag"]) == 0:
        return "None"
    return optional["Some"]["value"]


SHOW = {
    "__viper_shared": show_shared,
    "__viper_weak": show_weak,
    "__viper_closure": show_erased,
    "__viper_iterator": show_erased,
    "__viper_optional": show_optional,
}


class Printer:
    def __init__(self, show, value):
        self.show = show
        self.value = value

    def to_string(self):
        try:
            return self.show(self.value)
        except gdb.error as problem:  # as for a variable that is not assigned yet
            return "<unreadable: %s>" % problem


def find_printer(value):
    marked = value.type
    while marked.code == gdb.TYPE_CODE_TYPEDEF:
        if marked.name in SHOW:
            return Printer(SHOW[marked.name], value)
        marked = marked.target()
    return None


gdb.pretty_printers.append(find_printer)
