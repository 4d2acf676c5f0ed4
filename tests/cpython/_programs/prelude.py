"""Runs a Viper program that is also Python: prelude.py PROGRAM ARGS..."""

import __future__
import sys

sys.argv = sys.argv[1:]
with open(sys.argv[0], encoding="utf-8") as file:
    # Annotations are left unevaluated, so only the names that are called need a meaning.
    code = compile(file.read(), sys.argv[0], "exec", __future__.annotations.compiler_flag)
exec(code, {"__name__": "__main__", "String": str, "double": float, "int64": int})
