"""Seeds each task that joblib sends to another process, so that a parallel search repeats."""

import os
import random
import sys
from collections.abc import Callable, Iterable
from functools import partial, wraps
from types import ModuleType
from typing import Any

from . import hooks


def install(seed: int) -> None:
    seeds = random.Random(seed)

    @hooks.on_import("joblib.parallel")
    def patch(module: ModuleType) -> None:
        call = module.Parallel.__call__

        @wraps(call)
        def seeded(parallel: Any, iterable: Iterable[Any]) -> Any:
            first, parent = seeds.getrandbits(31), os.getpid()
            tasks = (
                (partial(_run, parent, first + i, function), args, keywords)
                for i, (function, args, keywords) in enumerate(iterable)
            )
            return call(parallel, tasks)

        module.Parallel.__call__ = seeded


def _run(parent: int, seed: int, task: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Run a task, with a seed that does not depend on which worker gets it."""
    if os.getpid() != parent:
        random.seed(seed)
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(seed)
            vars(numpy.random.bit_generator)["randbits"] = random.Random(seed).getrandbits
    return task(*args, **keywords)
