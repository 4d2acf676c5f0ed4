"""Reads a JSON list of programs, and writes a list of what each printed and how it failed."""

import __future__
import contextlib
import copy
import io
import json
import re
import sys
import traceback
import weakref

# A program that stays within these cannot overflow an int, or keep a sanitized build busy.
MOST_LINES = 50_000
MOST_OUTPUT = 1_000_000


class TooLong(BaseException):
    pass


class Copyable:
    def copy(self):
        return copy.deepcopy(self)


class Weak:
    """A field that reads as its object, or as None once that has ended."""

    def __set_name__(self, owner, name):
        self.name = "weak " + name

    def __get__(self, holder, owner):
        reference = holder.__dict__.get(self.name)
        return reference and reference()

    def __set__(self, holder, value):
        holder.__dict__[self.name] = None if value is None else weakref.ref(value)


def as_python(source):
    """Respells what only Viper has. Every line keeps its number."""
    source = re.sub(r"(?m)^shared class ", "class ", source)
    source = re.sub(r"(?m)^(    \w+): weak\[\w+\]$", r"\1 = Weak()", source)
    source = re.sub(r"(?m)^(def \w+)\[\w+\]", r"\1", source)
    source = re.sub(r"(?m)^class (\w+):", r"class \1(Copyable):", source)
    source = re.sub(r"(?m)^interface ", "class ", source)
    return re.sub(r"(?m)^    def .*[^:\n]$", r"\g<0>: pass", source)


def run(source):
    output = io.StringIO()
    lines = 0

    def count(frame, event, argument):
        nonlocal lines
        lines += 1
        if lines > MOST_LINES or output.tell() > MOST_OUTPUT:
            raise TooLong
        return count

    try:
        code = compile(as_python(source), "main.vp", "exec", __future__.annotations.compiler_flag)
        with contextlib.redirect_stdout(output):
            sys.settrace(count)
            try:
                exec(code, {"String": str, "Copyable": Copyable, "Weak": Weak})
            finally:
                sys.settrace(None)
    except TooLong:
        return {"TooLong": True}
    except Exception:
        return {"Error": traceback.format_exc()}
    return {"Output": output.getvalue()}


json.dump([run(source) for source in json.load(sys.stdin)], sys.stdout)
