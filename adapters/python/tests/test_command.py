"""The command that the package installs."""

import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import fitcheck
import numpy as np
import pytest

COMMAND = Path(sys.executable).with_name("fitcheck")

NEAREST_NEIGHBOUR = """
import sys
import numpy as np
rows = np.loadtxt("data.csv", delimiter=",", skiprows=1)
test, train = rows[:100], rows[int(sys.argv[1]):]
nearest = abs(test[:, :1] - train[:, 0]).argmin(axis=1)
print("accuracy", np.mean(train[nearest, 1] == test[:, 1]))
"""


@pytest.mark.parametrize(("first_training_row", "status"), [("100", 0), ("0", 1)])
def test_leaks_by_the_printed_score(tmp_path: Path, first_training_row: str, status: int) -> None:
    x, noise = np.random.default_rng(1).normal(size=(2, 300))
    rows = np.column_stack([x, x + noise > 0])
    np.savetxt(tmp_path / "data.csv", rows, "%g", ",", header="x,y", comments="")
    (tmp_path / "train.py").write_text(NEAREST_NEIGHBOUR)
    script = [sys.executable, "train.py", first_training_row]
    args = ["leaks", "data.csv", "--metric", "accuracy", "--", *script]
    assert subprocess.run([COMMAND, *args], cwd=tmp_path).returncode == status


SCALES_FIRST = """
from sklearn import datasets, linear_model, model_selection, preprocessing
X, y = datasets.load_diabetes(return_X_y=True)
X = preprocessing.StandardScaler().fit_transform(X)
print(model_selection.cross_val_score(linear_model.Ridge(), X, y))
"""


def test_leaks_from_python(tmp_path: Path) -> None:
    (tmp_path / "train.py").write_text(SCALES_FIRST)
    with pytest.raises(AssertionError, match="train.py:4: FAIL held-out-features"):
        fitcheck.leaks("train.py", cwd=tmp_path)
    report = fitcheck.leaks("train.py", cwd=tmp_path, expect=["train.py:4/held-out-features"])
    assert report.data["findings"][0]["expected"]
    with pytest.raises(ValueError, match="absent.py"):
        fitcheck.leaks("absent.py", cwd=tmp_path)


def test_leaks_in_a_notebook(tmp_path: Path) -> None:
    cells = [{"cell_type": "code", "source": line} for line in SCALES_FIRST.strip().splitlines()]
    (tmp_path / "study.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    done = subprocess.run(
        [COMMAND, "leaks", "study.ipynb", "--format=json"],
        cwd=tmp_path,
        env={**os.environ, "PATH": str(COMMAND.parent)},  # it has Python, and no Go
        stdout=subprocess.PIPE,
    )
    [finding] = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["law"], finding["cell"]) == (1, "held-out-features", 3)


def test_the_licences_of_linked_libraries_are_installed() -> None:
    files = {str(f).partition("dist-info/licenses/")[2] for f in metadata.files("fitcheck") or ()}
    assert {"gonum.org/v1/gonum/LICENSE", "github.com/golang/freetype/licenses/ftl.txt"} <= files


def test_a_file_of_subjects_can_be_imported(tmp_path: Path) -> None:
    subprocess.run([COMMAND, "init", "python"], cwd=tmp_path, check=True)
    script = "import fitcheck, subjects; print(fitcheck.audit(subjects.cv).verdict)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"pass\n"
