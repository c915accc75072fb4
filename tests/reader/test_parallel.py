"""The reader on ONNX Runtime answers as its Keras model does, in one process or in several."""

import multiprocessing
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from bms_course import reader
from bms_course.files import InputError, load_arrays, save_arrays
from bms_course.framing import frame
from bms_course.pictures import load_picture
from bms_course.prediction import Predictor
from bms_course.reader import CpuReader, predictor_for
from bms_course.settings import READER_WEIGHTS, SAMPLES
from bms_course.translator import load_model

PICTURES = sorted(SAMPLES.rglob("*.png"))


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """A model file of the shipped reader's shape, with every weight a little different."""
    header, weights = load_arrays(READER_WEIGHTS, "model", 2)
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("run") / "model.npz"
    moved = {name: w * rng.uniform(0.9, 1.1, w.shape) for name, w in weights.items()}
    save_arrays(path, "model", 2, header, moved)
    return path


def test_the_graphs_compute_what_the_keras_model_does(tuned):
    exported, model = predictor_for(tuned.parent), load_model(tuned)
    assert isinstance(exported, CpuReader), "run tools/export_graphs.py"
    framed = [frame(load_picture(path), model.config) for path in PICTURES[:24]]
    in_keras = Predictor(model)
    for beams in (1, 4):
        for ours, theirs in zip(*(p.candidates(framed, beams) for p in (exported, in_keras))):
            assert [r.text for r in ours] == [r.text for r in theirs]
            for one, other in zip(ours, theirs):
                assert one.confidence == pytest.approx(other.confidence, abs=1e-3)
                assert one.xy is other.xy is None or np.allclose(one.xy, other.xy, atol=0.01)


@pytest.mark.parametrize("change", ["config", "tokens", "weights"])
def test_a_model_of_another_shape_never_runs_in_the_graphs(change, tmp_path):
    header, weights = load_arrays(READER_WEIGHTS, "model", 2)
    header["config"]["max_tokens"] += change == "config"
    header["tokens"] = header["tokens"][:: -1 if change == "tokens" else 1]
    weights["0000"] = weights["0000"][change == "weights" :]
    save_arrays(tmp_path / "model.npz", "model", 2, header, weights)
    if change == "weights":
        with pytest.raises(InputError, match="do not fit"):
            predictor_for(tmp_path)
    else:
        assert not isinstance(predictor_for(tmp_path), CpuReader)


@pytest.fixture
def small_chunks(monkeypatch):
    for name, value in {"_FEWEST": 2, "_MOST": 3, "cpu_count": lambda: 2}.items():
        monkeypatch.setattr(reader, name, value)


@pytest.mark.parametrize("own", [True, False])
def test_processes_give_the_answers_of_one_in_order(own, tuned, small_chunks, tmp_path):
    pictures = [*PICTURES[:18], tmp_path / "gone.png", PICTURES[18].read_bytes()]
    pictures.insert(7, Image.open(PICTURES[19]))
    predictor = predictor_for(tuned if own else None)
    assert (predictor.closeups is None) == own
    alone, shared = predictor.read_chunk(pictures), list(predictor(iter(pictures)))
    assert [(r.inchi, r.reason) for r in shared] == [(r.inchi, r.reason) for r in alone]
    assert np.allclose([r.confidence for r in shared], [r.confidence for r in alone], atol=1e-3)
    assert sum(bool(r.inchi) for r in shared) > 15 and "No such file" in shared[19].reason


def test_a_daemon_reads_by_itself(small_chunks, monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert len(list(predictor_for()(PICTURES[:6]))) == 6


class Fatal(str):
    """A path that ends the process that it is sent to."""

    def __reduce__(self):
        return sys.modules["os"]._exit, (9,)


def test_a_process_that_dies_is_an_error_with_a_cause(small_chunks):
    with pytest.raises(ChildProcessError, match="memory"):
        list(predictor_for()([*PICTURES[:5], Fatal()]))


def test_a_killed_predict_leaves_no_process_and_carries_on(tmp_path):
    start = (
        "from bms_course import cli, reader;"
        "reader._FEWEST, reader._MOST, reader.cpu_count = 2, 4, lambda: 2; cli.main()"
    )
    command = [sys.executable, "-c", start, "predict", *PICTURES[:80], "-o", tmp_path / "out.csv"]
    first = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    while not any(path.stat().st_size for path in tmp_path.glob(".journal-????????")):
        assert first.poll() is None
        time.sleep(0.01)
    workers = psutil.Process(first.pid).children(recursive=True)
    first.kill()
    _, left = psutil.wait_procs(workers, timeout=10)
    assert len(workers) >= 2 and all(p.status() == psutil.STATUS_ZOMBIE for p in left)
    assert first.wait() and not (tmp_path / "out.csv").exists()
    assert subprocess.call(command) in (0, 1)
    rows = Path(tmp_path, "out.csv").read_text().splitlines()[1:]
    assert [row.split(",")[0] for row in rows] == [path.stem for path in PICTURES[:80]]
