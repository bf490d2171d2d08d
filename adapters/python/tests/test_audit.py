"""Audits in the calling process, by the installed package."""

import bdb
import functools
import random
import signal
import subprocess
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import fitcheck
import numpy as np
import pytest


def shifted(by: float, before: Callable[[], object] = lambda: None) -> Any:
    """Mark a closure that claims to predict the mean, and is right if `by` is 0."""

    @fitcheck.learner("polynomial:0", max_rows=50)
    def mean(X: Any, y: Any) -> Any:
        before()
        return lambda X_new: np.full(len(X_new), y.mean() + by)

    return mean


def failures(report: fitcheck.Report) -> list[str]:
    return [law["law"] for law in report.subjects[0]["laws"] if law["verdict"] == "fail"]


def replayed(finding: Any, mean: Any) -> Any:
    """Run a finding's replay, which names the subject `mean`, and return what that finds."""
    report = eval(finding["replay"].replace("fitcheck.test", "fitcheck.audit"))
    return report.subjects[0]["laws"][0]["finding"]


def test_a_function_keeps_its_mark_when_another_takes_its_name() -> None:
    right, wrong = shifted(0), shifted(1)
    fitcheck.test(right, cases=20)
    with pytest.raises(AssertionError, match="FAIL mean: "):
        fitcheck.test(wrong, cases=20)


def test_marking_a_name_again_replaces_it() -> None:
    for by, verdict in (1, "fail"), (0, "pass"):
        shifted(by)
        assert fitcheck.audit(subject="mean", cases=20).verdict == verdict


def test_an_expected_finding_passes() -> None:
    mean = shifted(1)
    known = [f"mean/{law}" for law in failures(fitcheck.audit(mean, cases=20))]
    assert fitcheck.audit(mean, cases=20, expect=known).verdict == "pass"
    assert fitcheck.audit(mean, cases=20, expect=known[1:]).verdict == "fail"


def test_a_finding_replays() -> None:
    mean = shifted(1)
    report = fitcheck.audit(mean, seed=7, cases=20)
    finding = next(law["finding"] for law in report.subjects[0]["laws"] if "finding" in law)
    assert "seed=7" in finding["replay"] and finding["replay"] in str(report)
    assert replayed(finding, mean) == finding


def test_a_replay_passes_over_a_known_finding() -> None:
    @fitcheck.learner("polynomial:0", max_rows=50)
    def mean(X: Any, y: Any) -> Any:
        wrong = len(y) < 5 or abs(X).max() >= 1000
        return lambda X_new: np.full(len(X_new), y.mean() + wrong)

    report = fitcheck.audit(mean, law="exact-minimum", expect="mean/exact-minimum/degenerate")
    finding = report.subjects[0]["laws"][0]["finding"]
    assert finding["on"] == "extreme" and replayed(finding, mean) == finding


def test_a_refusal_is_no_pass_and_names_its_line() -> None:
    def refuse() -> None:
        np.linalg.inv(np.zeros((2, 2)))

    report = fitcheck.audit(shifted(0, refuse), cases=20)
    assert report.verdict == "undecided" and not report
    line = refuse.__code__.co_firstlineno + 1
    assert f"test_audit.py:{line}: LinAlgError: Singular matrix" in str(report)
    with pytest.raises(AssertionError, match="undecided"):
        fitcheck.test(shifted(0, refuse), cases=20)


def test_an_answer_of_the_wrong_type_is_an_error() -> None:
    text = fitcheck.interval("wald", name="text")(functools.partial("{} {} {}".format))
    report = fitcheck.audit(text, shifted(0), cases=20)
    assert report.verdict == "error"
    assert [(s["name"], s["verdict"]) for s in report.subjects] == [
        ("text", "error"),
        ("mean", "pass"),
    ]


def test_printing_reaches_the_caller(capsys: pytest.CaptureFixture[str]) -> None:
    fitcheck.test(shifted(0, lambda: print("@fitcheck {")), cases=20)
    assert capsys.readouterr().out.startswith("@fitcheck {\n")


def test_the_callers_state_is_kept() -> None:
    def draw() -> tuple[float, float]:
        return random.random(), np.random.random()

    def seed() -> None:
        random.seed(3)
        np.random.seed(3)

    seed()
    want = draw()
    seed()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fitcheck.test(shifted(0, lambda: warnings.warn(str(draw()), stacklevel=1)), cases=20)
        with pytest.raises(UserWarning):
            warnings.warn("still an error", stacklevel=1)
    assert draw() == want


def test_overlapping_audits_leave_warnings_and_seeds_as_they_were() -> None:
    first_in, second_in, first_out = threading.Event(), threading.Event(), threading.Event()

    def meet(mine: threading.Event, other: threading.Event) -> Any:
        def before() -> None:
            mine.set()
            assert other.wait(60)

        return shifted(0, before)

    before = list(warnings.filters), random.getstate()
    with ThreadPoolExecutor() as pool:  # the first to start is the first to end
        first = pool.submit(fitcheck.audit, meet(first_in, second_in), cases=20)
        assert first_in.wait(60)
        second = pool.submit(fitcheck.audit, meet(second_in, first_out), cases=20)
        assert first.result()
        first_out.set()
        assert second.result()
    assert (warnings.filters, random.getstate()) == before


def quit_debugger() -> None:
    raise bdb.BdbQuit


@pytest.mark.parametrize(
    ("stop", "raised"),
    [
        (lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt),
        (quit_debugger, bdb.BdbQuit),
        (pytest.exit, pytest.exit.Exception),
        (pytest.skip, pytest.skip.Exception),
    ],
)
def test_stopping_ends_the_command(stop: Any, raised: Any, monkeypatch: pytest.MonkeyPatch) -> None:
    started, start = [], subprocess.Popen

    def record(*args: Any, **options: Any) -> Any:
        started.append(start(*args, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", record)
    with pytest.raises(raised):
        fitcheck.test(shifted(0, stop))
    assert started[-1].returncode is not None
    fitcheck.test(shifted(0), cases=20)


def test_versions_are_those_of_the_subjects_imports() -> None:
    versions = fitcheck.audit(shifted(0), cases=1).data["versions"]
    assert set(versions) == {"fitcheck", "python", "numpy", "pytest"}


def test_audits_run_side_by_side() -> None:
    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(lambda f: fitcheck.audit(f, cases=20), [shifted(0), shifted(1)])
    assert [r.verdict for r in reports] == ["pass", "fail"]


def test_a_notebook_shows_text_as_text() -> None:
    report = fitcheck.audit(fitcheck.interval("wald", name="<b>")(lambda *_: (0, 1)), cases=20)
    assert "FAIL <b>: " in repr(report)
    assert "FAIL &lt;b&gt;: " in report._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"law": "nonsense"}, "nonsense"),
        ({"sead": 1}, "unknown flag: --sead"),
        ({"expect": "mean"}, "SUBJECT/LAW"),
        ({"timeout": "1s"}, "cannot end a call"),
    ],
)
def test_a_wrong_option_is_explained(options: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        fitcheck.audit(shifted(0), **options)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda f: fitcheck.test(f), "has no role"),
        (lambda f: fitcheck.metric(f), r"write @fitcheck.metric\(...\)"),
        (lambda f: fitcheck.metric("mse")(functools.partial(f)), "give it one with name="),
        (lambda f: fitcheck.metric("mse", **{"weight": True}), "unknown option weight"),  # type: ignore[arg-type]
        (lambda f: fitcheck.metric("mse", weights=f), "of type bool"),
        (lambda f: fitcheck.metric("mse", digits=True), "of type int"),
    ],
)
def test_a_wrong_mark_is_explained(mistake: Any, message: str) -> None:
    with pytest.raises(TypeError, match=message):
        mistake(lambda y, predicted: 0)
