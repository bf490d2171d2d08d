# The protocol's lines and numbers. Arrays travel as little-endian float64 in base64.

from __future__ import annotations

import binascii
import contextlib
import json
import threading
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

Message = dict[str, Any]


class Channel:
    """The two streams between this process and the command."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.requests, self.replies = requests, replies
        self.lock = threading.Lock()  # threads share a probe

    def write(self, message: Message) -> None:
        """Queue a message, to go with the next one sent."""
        self.replies.write(f"\n@fitcheck {json.dumps(message)}\n".encode())

    def send(self, message: Message) -> None:
        self.write(message)
        self.replies.flush()


def encode(values: NDArray[Any]) -> str:
    return binascii.b2a_base64(np.asarray(values, "<f8").tobytes(), newline=False).decode()


def decode(data: str, whole: bool) -> NDArray[Any]:
    return np.frombuffer(binascii.a2b_base64(data), "<f8").astype(np.int64 if whole else np.float64)


class WrongTypeError(Exception):
    """A subject answered, but not with what its role returns."""

    def __init__(self, answer: object, want: str) -> None:
        super().__init__(f"returned {type(answer).__name__} {answer!r:.80}, not {want}")


def flatten(answer: Any) -> NDArray[np.float64]:
    """Return the numbers of a scalar, a tuple or an array; those of a matrix row by row."""
    if isinstance(answer, tuple):  # such as (low, high), each perhaps in an array of its own
        return np.concatenate([np.empty(0), *map(flatten, answer)])
    with contextlib.suppress(TypeError, ValueError):
        values = np.asarray(answer)
        if values.dtype.kind in "biuf":
            return values.astype(np.float64).ravel()
        if values.dtype.kind == "O":  # such as Fraction; astype would turn None into NaN
            return np.array([float(v) for v in values.flat])
    raise WrongTypeError(answer, "numbers")


def row_sets(answer: Any) -> list[NDArray[Any]]:
    """Return the rows of each split, training then test, from indices or masks."""
    want = "pairs of training and test indices"
    if not isinstance(answer, Iterable):
        raise WrongTypeError(answer, want)
    sets: list[NDArray[Any]] = []
    for pair in answer:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise WrongTypeError(answer, want)
        for rows in pair:
            values = np.asarray(list(rows) if isinstance(rows, set) else rows)
            sets.append(np.flatnonzero(values) if values.dtype == bool else flatten(values))
    return sets
