"""Records the tables that a script reads, after applying fitcheck's edits to them."""

import os
import sys
from functools import cache, wraps
from types import ModuleType
from typing import Any

from . import hooks, places, record, steps
from .hooks import Call, Handling

_PANDAS = (
    "csv table fwf excel parquet feather orc json pickle hdf stata sas spss sql sql_query sql_table"
)


def install() -> None:
    hooks.watch("pandas", " ".join(f"read_{kind}" for kind in _PANDAS.split()), _read)
    hooks.watch("pandas", "ExcelFile.parse", _read)
    hooks.watch("numpy", "loadtxt genfromtxt load", _read)
    hooks.watch("pickle", "load", _read)
    hooks.watch("joblib", "load", _read)
    hooks.watch("seaborn", "load_dataset", _read)

    @hooks.on_import("pandas")
    def made_up(module: ModuleType) -> None:
        construct = module.DataFrame.__init__
        hooks.wrap(module.DataFrame, "__init__", _construct)
        watched = module.DataFrame.__init__

        @wraps(construct)
        def first(*args: Any, **keywords: Any) -> None:
            if not record.is_empty():
                module.DataFrame.__init__ = construct
            own = record.is_empty() and places.is_users(sys._getframe(1).f_code.co_filename)
            (watched if own else construct)(*args, **keywords)

        module.DataFrame.__init__ = first

    @hooks.on_import("sklearn.datasets")
    def built_in(module: ModuleType) -> None:
        for name in module.__all__:
            if name.startswith(("load_", "fetch_", "make_")):
                hooks.wrap(module, name, _load)


def _is_table(data: Any) -> bool:
    array = type(data).__name__ == "ndarray" and not data.dtype.names
    return (array or hasattr(data, "iloc")) and data.ndim in (1, 2) and data.size > 1


def _read(call: Call) -> Handling:
    given = call.get(0, "filepath_or_buffer", "io", "path", "path_or_buf", "fname", "file", "sql")
    result = yield
    path = given if isinstance(given, str | os.PathLike) else getattr(given, "name", None)
    path = path or getattr(given, "_io", None)  # of a workbook
    source, written = "{file}:{line}".format(**call.where[0]), False
    if isinstance(path, str | os.PathLike):
        path = os.path.expanduser(os.fspath(path))
        source = " ".join(path.split())[:200]
        if os.path.exists(path):
            source = places.relative(path)
            written = os.path.getmtime(path) >= float(os.environ["FITCHECK_START"])
    if call.name in ("read_excel", "parse") and (sheet := call.get(1, "sheet_name")):
        source += f"#{sheet}"
    tables = result if isinstance(result, dict) else {None: result}
    if isinstance(result, tuple | list):
        tables = dict(enumerate(result[:8]))
    for key, table in tables.items():
        if _is_table(table):
            _observe(call, source if key is None else f"{source}#{key}", written, [table])


def _construct(call: Call) -> Handling:
    """Take a table that the script makes before it has read any as the one that it reads."""
    yield
    if len(table := call.args[0]) >= 20 and table.shape[1] > 1:
        _observe(call, "{file}:{line}".format(**call.where[0]), False, [table])


def _load(call: Call) -> Handling:
    """Record a built-in data set as one table, with its target last."""
    result = yield
    bunch = result if isinstance(result, dict) else {}
    parts: list[Any] = (
        list(result[:2]) if isinstance(result, tuple) else [bunch.get("data"), bunch.get("target")]
    )
    if not all(map(_is_table, parts)):
        return
    names = None
    if not hasattr(parts[0], "iloc") and parts[0].ndim == 2:
        names = [*map(str, bunch.get("feature_names", range(parts[0].shape[1]))), "target"]
    _observe(call, f"sklearn:{call.name}", False, parts, names)
    if (whole := bunch.get("frame")) is not None and _edits():
        for part in parts:
            for name, values in part.items() if part.ndim == 2 else [(part.name, part)]:
                whole[name] = values


def _observe(
    call: Call, source: str, written: bool, parts: list[Any], names: list[str] | None = None
) -> None:
    """Edit and record a table, whose columns are those of the parts."""
    columns = [(part, j) for part in parts for j in range(part.size // len(part))]
    labels = getattr(parts[0], "index", None)
    if labels is not None and type(labels).__name__ != "RangeIndex":  # it was read from the file
        parts = [*parts, labels.to_frame(index=False)]
    rows, width = len(parts[0]), sum(part.size // len(part) for part in parts)
    if file := _edits().get(f"{rows}\t{width}\t{str(written).lower()}\t{source}"):
        _edit(columns, os.path.join(record.FOLDER, file))
    table = record.frame(*parts, names=names)
    call.emit("read", call.name, x=table, source=source, written=written)
    steps.count(rows * width)


@cache
def _edits() -> dict[str, str]:
    """Return the file of each edit, by the rest of its line in the list."""
    with open(os.path.join(record.FOLDER, "edits.tsv"), encoding="utf-8") as lines:
        return dict(line.rstrip("\n").split("\t", 1)[::-1] for line in lines)


def _edit(columns: list[tuple[Any, int]], file: str) -> None:
    import numpy as np

    cells = np.fromfile(file, "<f8").reshape(-1, 4)
    for number, (part, j) in enumerate(columns):
        own = cells[(cells[:, 1] == number) | (cells[:, 1] < 0)]
        if not len(own):
            continue
        rows, donors, given = own[:, 0].astype(int), own[:, 2].astype(int), own[:, 2] < 0
        order = np.arange(len(part))
        order[rows] = np.where(given, rows, donors)
        cells_of = getattr(part, "iloc", part)
        column = cells_of[:, j] if part.ndim == 2 else part
        values = getattr(column, "array", column).take(order)
        if given.any():
            values[rows[given]] = _as_cells(own[given, 3], values)
        if part.ndim == 1:
            cells_of[:] = values
        elif cells_of is part:
            part[:, j] = values
        else:
            part.isetitem(j, type(column)(values, index=part.index, dtype=column.dtype))


def _as_cells(numbers: Any, column: Any) -> Any:
    """Convert numbers to a column's type. A column of categories takes the nearest that it has."""
    if hasattr(column, "categories"):
        known = column.categories.to_numpy()
        return known[abs(numbers[:, None] - known.astype(float)).argmin(1)]
    return numbers.astype(getattr(column.dtype, "numpy_dtype", column.dtype))
