"""Runs a Viper program that is also Python: prelude.py PROGRAM ARGS..."""

import __future__
import sys
import types

sys.argv = sys.argv[1:]
with open(sys.argv[0], encoding="utf-8") as file:
    # Annotations are left unevaluated, so only the names that are called need a meaning.
    code = compile(file.read(), sys.argv[0], "exec", __future__.annotations.compiler_flag)
# Dataclasses look such annotations up in the module.
main = sys.modules["__main__"] = types.ModuleType("__main__")
vars(main).update(String=str, double=float, int64=int)
exec(code, vars(main))
