"""A class or function of a notebook or script, written out as a module that anyone can import.

The module holds its source, and every global that it uses: an import, more source, or a value.
From there on it is keyed, sent to workers, saved and exported like a file beside a config.
"""

import ast
import dis
import inspect
import linecache
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from mcc.common.errors import InputError

PREFIX = "notebook_"


def importable_path(value: Any) -> str | None:
    """Return the shortest path that imports a class or function, such as sklearn.svm.SVC."""
    parts, name = str(getattr(value, "__module__", "")).split("."), getattr(value, "__name__", "")
    for module in (".".join(parts[: size + 1]) for size in range(len(parts))):
        if module != "__main__" and getattr(sys.modules.get(module), str(name), parts) is value:
            return f"{module}.{name}"
    return None


def _functions_of(value: Any) -> list[FunctionType]:
    """Return a function, or those written in a class's body, without their decorators."""
    members = [value]
    if inspect.isclass(value):
        kinds = FunctionType, property, staticmethod, classmethod
        members = [each for each in vars(value).values() if isinstance(each, kinds)]
    plain = (inspect.unwrap(getattr(each, "fget", each)) for each in members)
    name = getattr(value, "__qualname__", None)
    return [
        f for f in plain if inspect.isfunction(f) and f.__code__.co_qualname.split(".")[0] == name
    ]


def _lines_of(node: ast.ClassDef | ast.FunctionDef) -> range:
    return range(
        min(each.lineno for each in [node, *node.decorator_list]), (node.end_lineno or 0) + 1
    )


def _definition(value: Any) -> tuple[str, dict[str, Any]] | None:
    """Return the source of a top-level class or function, and the globals that it sees."""
    if functions := _functions_of(value):
        code, names = functions[0].__code__, functions[0].__globals__
        texts, line = ["".join(linecache.getlines(code.co_filename))], code.co_firstlineno
    elif inspect.isclass(value) and value.__module__ == "__main__":
        # No method leads to its source: look in the script, or in IPython's cells, latest first.
        names, line = vars(sys.modules["__main__"]), 0
        texts = [
            "".join(linecache.getlines(names.get("__file__", ""))),
            *names.get("_ih", [])[::-1],
        ]
    else:
        return None
    for text in texts:
        with suppress(SyntaxError):
            nodes = [
                each
                for each in ast.walk(ast.parse(text))
                if isinstance(each, ast.ClassDef | ast.FunctionDef)
                and each.name == value.__qualname__
                and (not line or line in _lines_of(each))
            ]
            if nodes:
                return (ast.unparse(nodes[0]), names) if len(nodes) == 1 else None
    return None


def _globals_in(code: CodeType) -> Iterator[tuple[bool, str]]:
    """Yield each global that some code reads, after whether it does so only when called."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            yield step.opname == "LOAD_GLOBAL", step.argval
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_in(inner)


def _as_expression(name: str, value: Any) -> str:
    with suppress(ValueError, SyntaxError, MemoryError, TypeError):
        is_plain = type(value) in (bool, int, float, str, bytes, tuple, list, dict, type(None))
        if is_plain and repr(ast.literal_eval(repr(value))) == repr(value):
            return repr(value)
        if type(value) is set:  # Its order differs from process to process.
            return f"set({_as_expression(name, sorted(value))})"
    try:
        return f"__import__('pickle').loads({cloudpickle.dumps(value)!r})"
    except Exception as error:
        raise InputError(
            f"Your code uses the global {name}, which cannot be sent to a worker ({error}). "
            "Make it inside the function that needs it."
        ) from error


class _Module:
    """Statements that give some names their present values, in an order that can run."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.statements: list[str] = []
        self._bound: set[str] = set()

    def bind(self, name: str, value: Any) -> None:
        if name in self._bound:
            return
        self._bound.add(name)
        if isinstance(value, ModuleType):
            alias = f" as {name}" * (name != value.__name__)
            self.imports.add(f"import {value.__name__}{alias}")
        elif path := importable_path(value):
            module, _, own_name = path.rpartition(".")
            alias = f" as {name}" * (name != own_name)
            self.imports.add(f"from {module} import {own_name}{alias}")
        elif name == getattr(value, "__name__", None) and (found := _definition(value)):
            self._define(*found)
        else:
            self.statements.append(f"{name} = {_as_expression(name, value)}")

    def _define(self, source: str, names: dict[str, Any]) -> None:
        used = sorted(set(_globals_in(compile(source, "", "exec"))))
        paths = (
            ast.unparse(e) for e in ast.walk(ast.parse(source)) if isinstance(e, ast.Attribute)
        )
        self.imports |= {f"import {path}" for path in sys.modules.keys() & paths}
        for is_for_calls, statements in [(False, [f"\n{source}\n"]), (True, [])]:
            for when, name in used:
                if (
                    when == is_for_calls
                    and name in names
                    and name not in ("__name__", "__annotations__")
                ):
                    self.bind(name, names[name])
            self.statements += statements


def as_module(value: Any) -> tuple[str, bytes]:
    """Return a name for a class or function, and the source of a module that defines it."""
    module, name = _Module(), value.__name__.replace("<lambda>", "function")
    module.bind(name, value)
    return name, "\n".join([*sorted(module.imports), *module.statements]).encode()
