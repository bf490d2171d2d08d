"""Wraps a library's functions as it is imported, and hands each outermost call to a handler.

A handler is a generator. It runs up to its `yield` before the call, receives the result there,
and may return another result in its place.
"""

import functools
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType, FunctionType, ModuleType
from typing import Any

from . import places, record

Handling = Generator[None, Any, Any]
Handler = Callable[["Call"], Handling]
Patch = Callable[[ModuleType], None]

# A call is the user's own if only these lie between, as in `table.apply(encoder.fit_transform)`.
# Any other library, such as one that explains a model, fits and predicts for its own ends.
_RELAYS = (
    "pandas.",
    "joblib.",
    "sklearn.metrics.",
    "sklearn.utils.",
    "lazypredict.",
    "ucimlrepo.",
    __name__,
    "fitcheck_observer.tables",
    "fitcheck_observer.workers",
)


class Call:
    """One call of a wrapped function. A handler may change its arguments."""

    def __init__(self, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self.name, self.args, self.keywords = name, args, keywords
        self.where: list[places.Place] = []
        # The first call inside this one that has a key as its handler goes to the key's value.
        self.inner: dict[Handler, Handler] = {}

    def get(self, position: int, *names: str) -> Any:
        """Return the argument that is given at a position or by one of some names, or None."""
        if position < len(self.args):
            return self.args[position]
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    def emit(self, kind: str, name: str, **fields: Any) -> None:
        record.emit(kind, name, self.where, **fields)


class _State(threading.local):
    outer: Call | None = None


_state = _State()


def _is_users_call(frame: FrameType | None) -> bool:
    while frame and not places.is_users(frame.f_code.co_filename):
        if not frame.f_globals.get("__name__", "").startswith(_RELAYS):
            return False
        frame = frame.f_back
    return frame is not None


def _dispatch(function: Any, handler: Handler, args: Any, keywords: Any) -> Any:
    outer = _state.outer
    chosen = outer.inner.pop(handler, None) if outer else handler
    if not chosen or not outer and not _is_users_call(sys._getframe()):
        return function(*args, **keywords)
    tracer = sys.gettrace()
    sys.settrace(None)
    call = Call(function.__name__, args, keywords)
    call.where = outer.where if outer else places.of(places.stack(sys._getframe()))
    _state.outer = outer or call
    try:
        handling = chosen(call)
        _advance(call, handling, None)
        result = function(*call.args, **call.keywords)
        replaced = _advance(call, handling, result)
        return result if replaced is None else replaced
    finally:
        _state.outer = outer
        sys.settrace(sys.gettrace() or tracer)


def _advance(call: Call, handling: Handling, result: Any) -> Any:
    """Run a part of a handler. A fault in it spoils the record, but never the script."""
    try:
        handling.send(result)
    except StopIteration as end:
        return end.value
    except Exception as error:
        call.emit("error", "observer", message=f"cannot record {call.name}: {error!r}")
    return None


def wrap(owner: Any, name: str, handler: Handler) -> None:
    """Wrap a function of a module, or a method of a class, if it has one of that name."""
    function = vars(owner).get(name)
    if isinstance(getattr(function, "fn", None), FunctionType):  # scikit-learn's available_if
        return wrap(function, "fn", handler)
    if not callable(function) or getattr(function, "_fitcheck", None) == id(function):
        return None

    @functools.wraps(function)
    def wrapper(*args: Any, **keywords: Any) -> Any:
        return _dispatch(function, handler, args, keywords)

    vars(wrapper)["_fitcheck"] = id(wrapper)  # another decorator may copy the mark, but not the id
    if isinstance(owner, ModuleType):
        wrapper.__module__ = owner.__name__  # where pickle will look for it
    return setattr(owner, name, wrapper)


class _Finder:
    """Runs patches on a module as soon as it has been loaded."""

    patches: dict[str, list[Patch]] = {}

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in cls.patches else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_patch(module: ModuleType) -> None:
                load(module)
                for patch in cls.patches[name]:
                    patch(module)

            vars(spec.loader)["exec_module"] = load_and_patch
        return spec


def on_import(*modules: str) -> Callable[[Patch], None]:
    """Return a decorator that applies a patch to each of the modules when it is imported."""

    def register(patch: Patch) -> None:
        for name in modules:
            _Finder.patches.setdefault(name, []).append(patch)
            if name in sys.modules:
                patch(sys.modules[name])

    return register


def watch(module: str, names: str, handler: Handler) -> None:
    """Wrap the functions of a module that are named, as `f` or `Class.method`, among `names`."""

    @on_import(module)
    def patch(loaded: ModuleType) -> None:
        for path in names.split():
            owner, _, name = path.rpartition(".")
            if not owner or hasattr(loaded, owner):
                wrap(getattr(loaded, owner) if owner else loaded, name, handler)


sys.meta_path.insert(0, _Finder)
