"""The shipped reader on a fixed set of drawn pictures. See README.md beside this file."""

import csv
from pathlib import Path

import numpy as np
import pytest

from bms_course.config import MODEL_VERSION
from bms_course.files import load_arrays, save_arrays
from bms_course.pictures import find_pictures
from bms_course.reader import READER_WEIGHTS, predictor_for

HERE = Path(__file__).parent
PICTURES = find_pictures([HERE / "pictures.zip"])
ROWS = {row["image_id"]: row for row in csv.DictReader((HERE / "answers.csv").read_text().split())}
# Exact answers in 60. Each floor is two under the measured score.
FLOORS = {"competition": 50, "indigo": 48, "paper": 52, "patent": 51, "words": 34}


def read_all(start="", model=None):
    ids = [image_id for image_id in ROWS if image_id.startswith(start)]
    return dict(zip(ids, predictor_for(model)(PICTURES[i] for i in ids)))


def check_floor(results, style):
    marks = [r.inchi == ROWS[i]["InChI"] for i, r in results.items() if i.startswith(style)]
    assert len(marks) == 60
    assert sum(marks) >= FLOORS[style], f"{sum(marks)} is under the floor"


@pytest.fixture(scope="module")
def results():
    return read_all()


def test_the_answers_are_the_pinned_ones(results):
    """Another processor rounds differently, which can turn a close vote."""
    pinned = {i: row["answer"] or row["InChI"] for i, row in ROWS.items()}
    changed = [i for i in ROWS if (results[i].inchi or "refused") != pinned[i]]
    moved = [i for i in ROWS if abs(results[i].confidence - float(ROWS[i]["confidence"])) > 0.05]
    assert len(pinned) == 300 and len(changed) <= 2 and len(moved) <= 5, (changed, moved)


@pytest.mark.parametrize("style", FLOORS)
def test_each_style_reaches_its_floor(results, style):
    check_floor(results, style)


@pytest.mark.slow
def test_damaged_weights_fall_under_the_floor(tmp_path):
    header, weights = load_arrays(READER_WEIGHTS, "model", MODEL_VERSION)
    rng = np.random.default_rng(0)
    damaged = {name: w * rng.normal(1, 0.25, w.shape) for name, w in weights.items()}
    save_arrays(tmp_path / "model.npz", "model", MODEL_VERSION, header, damaged)
    # It still reads over half of them, so it is not only a wreck that the floor catches.
    with pytest.raises(AssertionError, match=r"^[34]\d is under the floor"):
        check_floor(read_all("competition", tmp_path), "competition")
