"""The observer of `fitcheck leaks`. It records what a script does, and decides nothing.

It needs only the standard library, and hooks each other library when the script imports it.
internal/observe/doc.go describes the record.
"""

import os
import random
import sys
from types import ModuleType, TracebackType


def start() -> None:
    """Seed the generators and install the hooks, except in the worker of a pool."""
    if any("loky" in word or "from multiprocessing" in word for word in sys.orig_argv):
        return
    from . import boosters, estimators, hooks, metrics, plots, record, splits, statsmodels, tables
    from .workers import install as seed_workers

    seed = int(os.environ["FITCHECK_SEED"])
    random.seed(seed)
    seed_workers(seed)

    @hooks.on_import("numpy.random.bit_generator")
    def seed_numpy(module: ModuleType) -> None:
        # Every generator that is given no seed, the global one too, draws it from here.
        vars(module)["randbits"] = random.Random(seed).getrandbits

    for library in boosters, estimators, metrics, plots, splits, statsmodels, tables:
        library.install()

    def stop(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        record.emit_error(error)
        sys.__excepthook__(kind, error, trace)

    sys.excepthook = stop
