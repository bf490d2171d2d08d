# Audits in the calling process: it starts `fitcheck audit -- -`, and answers it over pipes.

from __future__ import annotations

import contextlib
import inspect
import json
import os
import random
import shutil
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from ._roles import Subject, by_function, by_name
from ._server import Server
from ._wire import Channel

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AuditOptions(TypedDict, total=False):
    """The flags of `fitcheck audit`. A list stands for a flag that is repeated."""

    seed: int
    cases: int
    law: str | Sequence[str]
    subject: str | Sequence[str]
    expect: str | Sequence[str]  # known findings, each as "SUBJECT/LAW"
    inputs: Literal["all", "ordinary"]
    format: Literal["text", "json", "junit"]
    verbose: bool
    show_output: bool  # let the subjects' warnings through


@dataclass(frozen=True, repr=False)
class Report:
    """The outcome of an audit. It prints as the command's report does."""

    verdict: Literal["pass", "fail", "undecided", "error"]  # with expected findings set aside
    text: str
    data: dict[str, Any]  # what the command writes with `--format json`

    @property
    def subjects(self) -> list[dict[str, Any]]:
        """Each subject's name, verdict and laws."""
        return list(self.data["subjects"])

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        import html

        colour = {"pass": "#2e9e4f", "fail": "#d1342f"}.get(self.verdict, "#d99a06")
        style = f"border-left: 4px solid {colour}; padding-left: 1em; white-space: pre-wrap"
        return f'<pre style="{style}">{html.escape(self.text)}</pre>'


def audit(*functions: Callable[..., Any], **options: Unpack[AuditOptions]) -> Report:
    """Run the laws on marked functions, or with none on all, in this process.

    Raises ValueError if the audit cannot run, as for an unknown option.
    """
    import subprocess  # imported late, because a file that only calls serve() does not need it
    import tempfile

    subjects = [_marked(f) for f in functions] or list(by_name.values())
    if not subjects:
        raise ValueError("no function is marked with a role")
    command = [_command(), "audit", *_flags(options), "--", "-"]
    quiet = contextlib.nullcontext() if options.get("show_output") else _without_warnings
    with tempfile.TemporaryFile() as errors, _isolated, quiet:
        # In a session of its own, it survives a Ctrl-C that a debugger takes.
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True
        )
        assert process.stdin and process.stdout
        data = text = b""
        try:
            with contextlib.suppress(BrokenPipeError):  # the command ended; its error is read below
                channel = Channel(process.stdout, process.stdin)
                data = Server(channel, subjects, _unrelated_modules(subjects)).run()
            text = process.stdout.read()
            process.wait()
        finally:
            process.kill()
            with contextlib.suppress(OSError), process:  # closes the pipes, and waits
                pass
        if not data:
            errors.seek(0)
            raise ValueError(errors.read().decode().strip() or "the command fitcheck was ended")
    return _report(process.returncode, json.loads(data), text.decode().rstrip(), options)


def test(*functions: Callable[..., Any], **options: Unpack[AuditOptions]) -> None:
    """Audit marked functions, and raise AssertionError with the report unless all pass."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    report = audit(*functions, **options)
    if not report:
        raise AssertionError(f"fitcheck's verdict is {report.verdict}\n\n{report}")


test.__test__ = False  # type: ignore[attr-defined]  # or pytest would collect it where imported


def _marked(function: Callable[..., Any]) -> Subject:
    if id(function) not in by_function:
        raise TypeError(f"{function!r} has no role: mark it, as with @fitcheck.metric('mse')")
    return by_function[id(function)]


def _unrelated_modules(subjects: list[Subject]) -> set[str]:
    """Name the loaded modules that no subject's file imports. A notebook has dozens of its own."""
    functions = (subject.function for subject in subjects)
    named = (v for f in functions for v in (f, *getattr(f, "__globals__", {}).values()))
    modules = (inspect.getmodule(v) for v in named if inspect.ismodule(v) or callable(v))
    return set(sys.modules) - {"numpy", *(m.__name__.split(".")[0] for m in modules if m)}


def _command() -> str:
    """Find the command that was installed with this package, or else the one on the path."""
    from importlib import metadata

    installed = (f for d in metadata.distributions(name="fitcheck") for f in d.files or ())
    own = [str(f.locate()) for f in installed if f.name in ("fitcheck", "fitcheck.exe")]
    for candidate in *own, "fitcheck":
        if path := shutil.which(candidate):
            return path
    raise FileNotFoundError("the command fitcheck is neither in this package nor on the path")


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    for key, given in options.items():
        values = given if isinstance(given, list | tuple | set) else [given]
        yield from (f"--{key.replace('_', '-')}={value}" for value in values if value is not None)


class _Shared:
    """A setting of the whole process. The first audit to start makes it, and the last undoes it."""

    def __init__(self, make: Callable[[contextlib.ExitStack], None]) -> None:
        self.make = make
        self.lock, self.audits, self.undo = threading.Lock(), 0, contextlib.ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.audits:
                self.make(self.undo)
            self.audits += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.audits -= 1
            if not self.audits:
                self.undo.close()


@_Shared
def _isolated(undo: contextlib.ExitStack) -> None:
    """Set warnings and threads as the command does, then restore them and the random state."""
    undo.callback(random.setstate, random.getstate())
    undo.callback(np.random.set_state, np.random.get_state())
    pools = sys.modules.get("threadpoolctl")
    if pools and "OMP_NUM_THREADS" not in os.environ:  # on a few rows, threads only cost time
        undo.enter_context(pools.threadpool_limits(1))


@_Shared
def _without_warnings(undo: contextlib.ExitStack) -> None:
    """Degenerate inputs raise thousands of warnings, and a filter may make them errors."""
    undo.enter_context(warnings.catch_warnings())
    warnings.simplefilter("ignore")


def _report(status: int, data: dict[str, Any], text: str, options: AuditOptions) -> Report:
    """Make the report, with a call in place of each command line that replays a finding."""
    kept = {k: v for k, v in options.items() if k in ("cases", "inputs")}
    expect = options.get("expect") or ()
    expected = [expect] if isinstance(expect, str) else expect
    laws = [(subject["name"], law) for subject in data["subjects"] for law in subject["laws"]]
    for name, law in laws:
        if line := law.get("finding", {}).get("replay"):
            given = {"law": law["law"], "seed": data["seed"], **kept}
            # Without the law's known findings, a replay would stop at one of them.
            if known := [e for e in expected if e.startswith(f"{name}/{law['law']}/")]:
                given["expect"] = known
            call = f"fitcheck.test({name}, {', '.join(f'{k}={v!r}' for k, v in given.items())})"
            law["finding"]["replay"], text = call, text.replace(line, call)
    if status < 2:
        return Report("fail" if status else "pass", text, data)
    errors = any(law["verdict"] == "error" for _, law in laws)
    return Report("error" if errors else "undecided", text, data)
