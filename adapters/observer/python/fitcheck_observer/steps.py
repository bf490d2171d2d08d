"""Records the tables that each statement of the user's code assigns or changes in place."""

import ast
import linecache
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from . import places, record

_LIMIT = int(os.environ["FITCHECK_TRACE"])  # of cells
_LARGEST = 10_000_000  # cells of a table that is recorded
_REPEATS = 100  # a statement or a function that runs more often works row by row
_IN_PLACE = {"insert", "pop", "update", "sort", "shuffle", "fill", "append", "put", "putmask"}
on_new_classes: list[Callable[[], None]] = []  # called when there may be some
_cells = 0
_calls: Counter[CodeType] = Counter()


def count(cells: int) -> None:
    """Trace from the first table that is read, until the tables pass the limit."""
    global _cells
    _announce_classes()
    if _cells == 0 and cells <= _LIMIT:
        sys.settrace(_enter)
        for frame, _ in places.stack(sys._getframe()):
            if places.is_users(frame.f_code.co_filename):
                frame.f_trace = _Tracer(frame)
    _cells += cells


def _announce_classes() -> None:
    for listener in on_new_classes:
        listener()


def _enter(frame: FrameType, event: str, argument: Any) -> Any:
    code = frame.f_code
    if not places.is_users(code.co_filename):
        return None
    _calls[code] += 1
    lone = code.co_name[0] == "<" and code.co_name != "<module>"  # a lambda or a comprehension
    return None if lone or _calls[code] > _REPEATS else _Tracer(frame, started=False)


def _root(node: ast.AST) -> Iterator[str]:
    """Yield the variables that a target or a receiver belongs to: df, for df.loc[rows]."""
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        yield from _root(node.value)
    elif isinstance(node, ast.Tuple | ast.List):
        yield from (name for element in node.elts for name in _root(element))


def _changed(statement: ast.AST) -> Iterator[str]:
    """Yield the variables that a simple statement may change."""
    for node in ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            yield from _root(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            flags = {keyword.arg for keyword in node.keywords}
            if node.func.attr in _IN_PLACE or flags & {"inplace", "copy", "out"}:
                yield from (name for part in [node.func, *node.args[:1]] for name in _root(part))


class _Statement(NamedTuple):
    line: int  # its first
    changes: list[str]  # the variables that it may change
    reads: list[str]


@cache
def _statements(file: str) -> dict[int, _Statement]:
    """Map each line to its statement."""
    lines: dict[int, _Statement] = {}
    for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        if isinstance(node, ast.stmt) and not hasattr(node, "body") and not hasattr(node, "cases"):
            changes = list(dict.fromkeys(_changed(node)))
            names = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
            reads = [name.id for name in names if isinstance(name.ctx, ast.Load)]
            if isinstance(node, ast.AugAssign):
                reads += changes
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                same = lines.get(line, _Statement(line, [], []))  # one before a semicolon
                lines[line] = _Statement(node.lineno, same.changes + changes, same.reads + reads)
    return lines


def _origins(statement: _Statement, scope: dict[str, Any]) -> list[int | None] | None:
    """Record the tables that a statement has read, unless it has changed one of them since."""
    if set(statement.reads) & set(statement.changes):
        return None
    values = {name: scope.get(name) for name in statement.reads}
    return [record.frame(t) for item in values.items() for _, t in _tables(*item)] or None


def _tables(name: str, value: Any, depth: int = 2) -> Iterator[tuple[str, Any]]:
    """Yield the tables that a variable holds, itself or in a small container or a user's object."""
    kind = type(value)
    if kind.__name__ in ("DataFrame", "Series", "ndarray", "csr_matrix"):
        if (
            len(value.shape) in (1, 2)
            and value.shape[0] >= 5
            and getattr(value, "size", 0) <= _LARGEST
        ):
            yield name, value
        return
    if kind in (list, tuple):
        value = dict(enumerate(value[:21]))
    elif places.is_users(getattr(sys.modules.get(kind.__module__), "__file__", None) or "<"):
        value = getattr(value, "__dict__", None)
    if depth and type(value) is dict and len(value) <= 20 + 80 * (kind not in (list, tuple)):
        for key, item in value.items():
            yield from _tables(f"{name}[{key!r}]", item, depth - 1)


class _Tracer:
    """Follows one call of a user's function, or one module or cell."""

    def __init__(self, frame: FrameType, started: bool = True) -> None:
        self.file = frame.f_code.co_filename
        self.line = frame.f_lineno if started else 0  # the last that began
        self.runs: Counter[int] = Counter()  # of each statement
        self.waiting: dict[int, _Statement] = {}  # those whose variables are yet to be recorded
        self.held: dict[str, int | None] = {}

    def __call__(self, frame: FrameType, event: str, result: Any) -> Any:
        if _cells > _LIMIT:
            return sys.settrace(None)
        try:
            self.advance(frame, event, result)
        except Exception:  # a step only helps to name a line, and must never stop the script
            return None
        return self

    def advance(self, frame: FrameType, event: str, result: Any) -> None:
        statements = _statements(self.file)
        statement = statements.get(self.line, _Statement(self.line, [], []))
        first = statement.line
        self.line = frame.f_lineno
        following = statements.get(self.line, (self.line,))[0]
        if event == "exception" or event == "line" and following == first:
            return
        self.runs[first] += 1
        if linecache.getline(self.file, first).startswith("class "):
            _announce_classes()
        if statement.changes:
            self.waiting[first] = statement
        if event == "line" and self.runs[first] > _REPEATS and self.runs[following]:
            return  # a long loop is recorded once it has ended
        for waiting in self.waiting.values():
            scope = {**frame.f_globals, **frame.f_locals}
            for name in waiting.changes:
                self.note(frame, waiting, name, scope)
        self.waiting.clear()
        self.note(frame, _Statement(first, [], []), "return", {"return": result})

    def note(self, frame: FrameType, by: _Statement, variable: str, scope: dict[str, Any]) -> None:
        for name, table in _tables(variable, scope.get(variable)):
            if (x := record.frame(table)) != self.held.get(name):
                self.held[name] = x
                where = [places.place(self.file, by.line), *places.of(places.stack(frame.f_back))]
                record.emit("step", name, where, x=x, origins=_origins(by, scope))
