"""The role function, with each of its options."""

from typing import Any

import fitcheck
import numpy as np
import pytest


def failed(f: Any, declaration: str, **options: Any) -> list[str]:
    report = fitcheck.audit(fitcheck.function(declaration, name="f", **options)(f))
    assert report.verdict in ("pass", "fail"), report
    return [law["law"] for law in report.subjects[0]["laws"] if law["verdict"] == "fail"]


def test_settings_are_any_values() -> None:
    settings = {"how": [np.mean, np.median]}
    assert not failed(lambda v, how: how(v), "numbers -> number^1", settings=settings)
    ignored = failed(lambda v, **_: v.mean(), "numbers -> number^1", settings=settings)
    assert ignored == ["settings-matter"]


def test_reference() -> None:
    assert not failed(lambda v: v.var(), "numbers -> number^2", reference=np.var)
    wrong = failed(lambda v: v.var(ddof=1), "numbers -> number^2", reference=np.var)
    assert wrong == ["agrees-with-reference"]


def test_waive() -> None:
    assert failed(lambda v: v.cumsum(), "numbers -> per-row^1") == ["row-order"]
    assert not failed(lambda v: v.cumsum(), "numbers -> per-row^1", waive=["row-order"])


@pytest.mark.parametrize(("strict", "laws"), [(False, []), (True, ["small-integers"])])
def test_small_integers(strict: bool, laws: list[str]) -> None:
    declaration = "numbers, numbers -> number^2"
    assert failed(lambda a, b: np.mean((a - b) ** 2), declaration, strict=strict) == laws


def test_changed_input() -> None:
    assert failed(lambda v: v.sort() or v[0], "numbers -> number^1") == ["inputs-untouched"]


def test_the_global_generator_may_be_used() -> None:
    def bootstrap(v: Any) -> Any:
        means = np.random.choice(v, (200, len(v))).mean(axis=1)
        return v.mean(), means.std(), np.quantile(means, [0.025, 0.975])

    assert not failed(bootstrap, "numbers -> number^1, se, interval")
    for seed in range(1, 11):  # the reruns of a chance difference must draw afresh
        assert fitcheck.audit(bootstrap, law="row-order", seed=seed)
