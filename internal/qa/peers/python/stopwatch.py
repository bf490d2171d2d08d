"""Serves the subjects of the file named, and one more that tells the time spent inside them.

Time in the probe, in the adapter and in waiting for fitcheck does not count.
"""

import functools
import inspect
import runpy
import sys
import time
from typing import Any

import fitcheck

inside = 0.0


def timed(function: Any, sign: int) -> Any:
    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        global inside
        start = time.perf_counter()
        try:
            answer = function(*args, **options)
            if inspect.isgenerator(answer):
                return list(answer)
        finally:
            inside += sign * (time.perf_counter() - start)
        return timed(answer, sign) if callable(answer) else answer

    return call


def stopwatch(X: Any, y: Any) -> float:
    return inside


adapter: Any = fitcheck
serve, adapter.serve = adapter.serve, lambda: None
runpy.run_path(sys.argv[1])
for subject in adapter.by_name.values():
    subject.function = timed(subject.function, +1)
adapter.Probe.fit = timed(adapter.Probe.fit, -1)
adapter.Probe.predict = timed(adapter.Probe.predict, -1)
fitcheck.workflow(loss="squared")(stopwatch)
serve()
