"""Offer Python functions to `fitcheck audit -- python FILE`.

Mark each function with the decorator for its role, and end the file with
`fitcheck.serve()`. The laws run in fitcheck; this module only carries calls.
X is a 2-D float64 array and y a 1-D array, of integers for classes. A function
refuses an input by raising an exception.
"""

from __future__ import annotations

import base64
import contextlib
import faulthandler
import itertools
import json
import os
import random
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from typing import Unpack

__all__ = [
    "decomposition",
    "estimator",
    "family",
    "interval",
    "learner",
    "pipeline",
    "scorer",
    "serve",
    "splitter",
    "workflow",
]

_F = TypeVar("_F", bound=Callable[..., Any])
_Loss = Literal["squared", "zero-one"]
_Message = dict[str, Any]


class _Shape(TypedDict, total=False):
    """Bounds on the data that a subject is given."""

    min_rows: int
    max_rows: int
    min_features: int
    max_features: int
    max_classes: int


_subjects: dict[str, tuple[_Message, Callable[..., Any]]] = {}


def learner(claim: str, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(X, y) -> predict`: "least-squares", "knn:3", "lda", "regressor", "classifier"..."""
    return _declare("learner", claim, "", shape)


def family(claim: str, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(X, y, k) -> predict`: least squares, "polynomial" or "nested"."""
    return _declare("family", claim, "", shape)


def scorer(loss: _Loss, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(model, X_test, y_test) -> mean loss`, or `-> (mean loss, standard error)`."""
    return _declare("scorer", "", loss, shape)


def estimator(claim: str, loss: _Loss, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(model, X, y) -> estimated mean loss`: "kfold:5", "loo", "632plus"..."""
    return _declare("estimator", claim, loss, shape)


def splitter(claim: str, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(X, y) -> [(train, test), ...]`: "kfold:3", "bootstrap", "forward:3"..."""
    return _declare("splitter", claim, "", shape)


def pipeline(loss: _Loss, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(X, y, train, test) -> predictions for the test rows`."""
    return _declare("pipeline", "", loss, shape)


def workflow(loss: _Loss, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(X, y) -> the error that the study would report`."""
    return _declare("workflow", "", loss, shape)


def interval(claim: str, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(errors, m, level) -> (low, high)`: "wald", "wilson" or "clopper-pearson"."""
    return _declare("interval", claim, "", shape)


def decomposition(noise: bool = False, **shape: Unpack[_Shape]) -> Callable[[_F], _F]:
    """Mark `f(model, X, y, X_test, y_test) -> (total, [noise,] bias2, variance)`."""
    return _declare("decomposition", "noise" if noise is True else noise or "", "", shape)


def _declare(role: str, claim: str, loss: str, shape: _Shape) -> Callable[[_F], _F]:
    if not (isinstance(claim, str) and isinstance(loss, str)):
        raise TypeError(f"write @fitcheck.{role}(...), with any claim and loss as strings")
    for key, bound in shape.items():
        if key not in _Shape.__annotations__ or not isinstance(bound, int):
            names = ", ".join(_Shape.__annotations__)
            raise TypeError(f"{key}={bound!r}: a shape is whole numbers named {names}")

    def mark(function: _F) -> _F:
        name = function.__name__
        if name in _subjects:
            raise ValueError(f"two subjects are named {name}")
        declaration = {"name": name, "role": role, "claim": claim, "loss": loss, **shape}
        _subjects[name] = declaration, function
        return function

    return mark


# Arrays travel as little-endian float64 in base64.


def _encode(values: NDArray[Any]) -> str:
    return base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()


def _decode(data: str, whole: bool) -> NDArray[Any]:
    return np.frombuffer(base64.b64decode(data), "<f8").astype(np.int64 if whole else np.float64)


class _WrongTypeError(Exception):
    """A subject answered, but not with what its role returns."""

    def __init__(self, answer: object, want: str) -> None:
        super().__init__(f"returned {type(answer).__name__} {answer!r:.80}, not {want}")


def _numbers(answer: Any) -> NDArray[np.float64]:
    if isinstance(answer, tuple):  # such as (low, high), each perhaps in an array of its own
        return np.concatenate([np.empty(0), *map(_numbers, answer)])
    with contextlib.suppress(TypeError, ValueError):
        values = np.asarray(answer)
        if values.dtype.kind in "biuf":
            return values.astype(np.float64).ravel()
        if values.dtype.kind == "O":  # such as Fraction; astype would turn None into NaN
            return np.array([float(v) for v in values.flat])
    raise _WrongTypeError(answer, "numbers")


def _splits(answer: Any) -> list[NDArray[Any]]:
    want = "pairs of training and test indices"
    if not isinstance(answer, Iterable):
        raise _WrongTypeError(answer, want)
    sets: list[NDArray[Any]] = []
    for pair in answer:
        if not isinstance(pair, (tuple, list, np.ndarray)) or len(pair) != 2:
            raise _WrongTypeError(answer, want)
        for rows in pair:
            values = np.asarray(list(rows) if isinstance(rows, set) else rows)
            sets.append(np.flatnonzero(values) if values.dtype == bool else _numbers(values))
    return sets


class _Channel:
    """The standard input and output that fitcheck gave, out of the subjects' reach."""

    def __init__(self) -> None:
        sys.stdout.flush()
        self.requests = os.fdopen(os.dup(0), "rb")
        self.replies = os.dup(1)
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self.pid = os.getpid()
        self.lock = threading.Lock()  # threads share a probe
        self.pending: list[_Message] = []  # written by the next flush
        self.call = 0  # counts finished calls, so that a probe knows its own
        self.fits = itertools.count(1)

    def flush(self, message: _Message) -> None:
        lines = (f"\n@fitcheck {json.dumps(m)}\n" for m in (*self.pending, message))
        unsent = memoryview("".join(lines).encode())
        self.pending.clear()
        while unsent:
            unsent = unsent[os.write(self.replies, unsent) :]


_channel: _Channel | None = None


class _Probe:
    """The `model` argument: a scikit-learn estimator whose fits and predictions are fitcheck's."""

    def __init__(self, classifier: bool, fitted: bool, pid: int, call: int) -> None:
        self._classifier, self._pid, self._call = classifier, pid, call
        self._model = 0 if fitted else None
        self._estimator_type = "classifier" if classifier else "regressor"
        if classifier and fitted:
            self.classes_: NDArray[Any] = np.arange(2)

    def fit(self, X: ArrayLike, y: ArrayLike) -> _Probe:
        """Fit on the rows of X and their labels y."""
        matrix, labels = self._matrix(X), np.asarray(y, np.float64).ravel()
        if len(labels) != matrix["shape"][0]:
            raise ValueError(f"X has {matrix['shape'][0]} rows and y has {len(labels)}")
        channel = self._connect()
        with channel.lock:
            self._model = next(channel.fits)
            fit = {"op": "fit", "model": self._model, "X": matrix, "y": _encode(labels)}
            channel.pending.append(fit)
        if self._classifier:
            self.classes_ = np.unique(np.asarray(y))
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return one prediction for each row of X."""
        if self._model is None:
            raise ValueError("the model has not been fitted")
        channel = self._connect()
        with channel.lock:
            channel.flush({"op": "predict", "model": self._model, "X": self._matrix(X)})
            reply = json.loads(channel.requests.readline())
        if reply["op"] != "return":
            raise ValueError(reply["reason"])
        return _decode(reply["values"][0], self._classifier)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the accuracy or R², as scikit-learn's models do."""
        predicted, labels = self.predict(X), np.asarray(y, np.float64).ravel()
        if self._classifier:
            return float(np.mean(predicted == labels))
        residual, spread = np.mean((labels - predicted) ** 2), np.var(labels)
        return float(1 - residual / spread if spread else residual == 0)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings, of which there are none."""
        return {}

    def set_params(self, **params: Any) -> _Probe:
        """Ignore any settings, such as a random_state."""
        return self

    def __sklearn_clone__(self) -> _Probe:
        return _Probe(self._classifier, False, self._pid, self._call)

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]  # only scikit-learn asks
        return utils.Tags(
            estimator_type=self._estimator_type,
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags() if self._classifier else None,
            regressor_tags=None if self._classifier else utils.RegressorTags(),
        )

    @staticmethod
    def _matrix(X: ArrayLike) -> _Message:
        values = np.asarray(X, np.float64)
        if values.ndim != 2:
            raise ValueError(f"X must have 2 dimensions, not {values.ndim}")
        return {"shape": values.shape, "data": _encode(values)}

    def _connect(self) -> _Channel:
        if _channel is None or os.getpid() != self._pid:
            raise RuntimeError(
                "fitcheck's model cannot be used in a worker process: use threads or n_jobs=1"
            )
        if _channel.call != self._call:
            raise RuntimeError("fitcheck's model was kept from an earlier call")
        return _channel


class _Server:
    """Answers requests, and keeps the fitted models."""

    def __init__(self, channel: _Channel) -> None:
        self.channel = channel
        self.models: dict[int, Callable[..., Any]] = {}
        self.modules = 0  # how many were loaded when the versions were last sent

    def handle(self, request: _Message) -> None:
        if request["op"] == "free":
            self.models.pop(request["model"], None)
        elif request["op"] == "seed":
            random.seed(request["seed"])
            np.random.seed(request["seed"])
        else:
            self.reply(self.answer(request))

    def reply(self, message: _Message) -> None:
        if self.modules != len(sys.modules):
            self.modules = len(sys.modules)
            message["versions"] = _versions()
        with self.channel.lock:
            self.channel.call += 1
            self.channel.flush(message)

    def answer(self, request: _Message) -> _Message:
        args = [self.argument(a) for a in request["args"]]
        before = {i: a.tobytes() for i, a in enumerate(args) if isinstance(a, np.ndarray)}
        reply: _Message
        try:
            reply = {"op": "return", "values": [_encode(v) for v in self.run(request, args)]}
        except _WrongTypeError as error:
            reply = {"op": "invalid", "reason": str(error)}
        except Exception as error:
            reply = {"op": "refuse", "reason": _describe(error)}
        reply["changed"] = {i: _encode(args[i]) for i in before if args[i].tobytes() != before[i]}
        return reply

    def argument(self, arg: Any) -> Any:
        if not isinstance(arg, dict):
            return arg
        if arg["kind"] == "probe":
            channel = self.channel
            return _Probe(arg["loss"] == "zero-one", arg["fitted"], channel.pid, channel.call)
        return _decode(arg["data"], arg["kind"] != "float").reshape(arg["shape"])

    def run(self, request: _Message, args: list[Any]) -> list[NDArray[Any]]:
        if request["op"] == "predict":
            return [_numbers(self.models[request["model"]](*args))]
        declaration, function = _subjects[request["subject"]]
        with contextlib.ExitStack() as stack:
            if isinstance(args[0], _Probe) and "joblib" in sys.modules:
                # n_jobs then means threads, which can reach the probe.
                stack.enter_context(sys.modules["joblib"].parallel_backend("threading", n_jobs=1))
            answer = function(*args)
        if "model" in request:
            predict = getattr(answer, "predict", answer)
            if not callable(predict):
                raise _WrongTypeError(answer, "a function that predicts, or a fitted model")
            self.models[request["model"]] = predict
            return []
        return _splits(answer) if declaration["role"] == "splitter" else [_numbers(answer)]


def _describe(error: Exception) -> str:
    """Name an exception and the subject's line that it came through."""
    text = f"{type(error).__name__}: {str(error).strip()}"
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename != __file__:
            return f"{os.path.basename(frame.f_code.co_filename)}:{line}: {text}"
    return text


def _versions() -> dict[str, str]:
    versions = {"python": sys.version.split()[0]}
    for name, module in list(sys.modules.items()):
        if "." not in name and name[:1] != "_" and name not in sys.stdlib_module_names:
            version = getattr(module, "__dict__", {}).get("__version__")
            if isinstance(version, str):
                versions[name] = version
    return versions


def serve() -> None:
    """Answer fitcheck's calls to the marked functions, until it has no more."""
    global _channel
    if os.environ.get("FITCHECK_SERVING"):  # a worker process is importing the file again
        return
    if os.isatty(0):
        sys.exit(f"run this file with: fitcheck audit -- python {sys.argv[0]}")
    os.environ["FITCHECK_SERVING"] = "1"
    _channel = _Channel()
    faulthandler.enable(2)  # a crash, and a hang that fitcheck ends, then say where they were
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, 2, chain=True)
    server = _Server(_channel)
    server.reply({"op": "hello", "protocol": 1, "subjects": [d for d, _ in _subjects.values()]})
    for line in _channel.requests:
        for request in json.loads(line):
            server.handle(request)
