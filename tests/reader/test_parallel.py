"""The reader answers in several processes as it does in one."""

import multiprocessing
import os

import numpy as np
import pytest
from PIL import Image

from bms_course.files import processes
from bms_course.reader import parallel, predictor_for
from bms_course.settings import SAMPLES

PICTURES = sorted(SAMPLES.rglob("*.png"))


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(parallel, "_FEWEST", 2)
    monkeypatch.setattr(parallel, "_MOST", 3)
    monkeypatch.setattr(processes, "cpu_count", lambda: 2)


@pytest.mark.slow
def test_processes_give_the_answers_of_one_in_order(request, tmp_path):
    pictures = [*PICTURES[:18], tmp_path / "gone.png", PICTURES[18].read_bytes()]
    pictures.insert(7, Image.open(PICTURES[19]))
    alone = list(predictor_for()(pictures))
    request.getfixturevalue("small_chunks")
    shared = list(predictor_for()(iter(pictures)))
    assert [(r.inchi, r.reason) for r in shared] == [(r.inchi, r.reason) for r in alone]
    assert np.allclose([r.confidence for r in shared], [r.confidence for r in alone], atol=1e-3)
    assert sum(bool(r.inchi) for r in shared) > 15 and "No such file" in shared[19].reason


def test_a_daemon_reads_by_itself(small_chunks, monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    monkeypatch.delattr(parallel, "worker_pool")
    assert len(list(predictor_for()(PICTURES[:6]))) == 6


class Fatal(str):
    """A path that ends the process that it is sent to."""

    def __reduce__(self):
        return os._exit, (9,)


@pytest.mark.slow
def test_a_killed_worker_costs_one_picture(small_chunks, picture, molecule):
    results = list(predictor_for()([picture, Fatal(), *[picture] * 5]))
    assert "memory" in results.pop(1).reason
    assert [result.inchi for result in results] == [molecule.inchi] * 6
