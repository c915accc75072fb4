import runpy
import sys

import joblib
import numpy as np
import pytest
import train_closeups
import train_wedges

from bms_course.files import load_arrays
from bms_course.reader.closeups import (
    CLOSEUP_WEIGHTS,
    WEDGE_WEIGHTS,
    Closeups,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def closeups():
    return Closeups()


@pytest.mark.parametrize(
    "name, tool, path",
    [("labels", train_closeups, CLOSEUP_WEIGHTS), ("wedges", train_wedges, WEDGE_WEIGHTS)],
)
def test_the_graphs_compute_what_the_keras_networks_do(closeups, name, tool, path):
    _, weights = load_arrays(path, "closeups", 1)
    (model := tool.network()).set_weights([weights[name] for name in sorted(weights)])
    cuts = np.random.default_rng(0).random((3, *model.input_shape[1:]), np.float32) ** 8
    assert np.allclose(getattr(closeups, name)({"cuts": cuts})["scores"], model(cuts), atol=1e-2)


def test_the_shipped_networks_agree_with_what_the_tools_would_teach(closeups):
    assert closeups.tokens == train_closeups.TOKENS
    cuts, truth = next(train_closeups.batches(train_closeups.spots(-1, 20, ())))
    assert (closeups.labels({"cuts": cuts})["scores"][:, 3:].argmax(1) == truth[:, 1]).mean() > 0.8
    cuts, truth = next(train_wedges.batches(train_wedges.bonds(-1, 20, ())))
    assert (closeups.wedges({"cuts": cuts})["scores"].argmax(1) == truth).mean() > 0.85


@pytest.mark.parametrize(
    "tool, shipped", [(train_closeups, CLOSEUP_WEIGHTS), (train_wedges, WEDGE_WEIGHTS)]
)
def test_each_script_trains_weights_that_fit_the_shipped_graph(
    tool, shipped, tmp_path, monkeypatch
):
    options = "-o", str(tmp_path / "w.npz"), "--pictures", "8", "--steps", "2"
    monkeypatch.setattr(sys, "argv", ["", *options])
    with joblib.parallel_config("sequential"):
        runpy.run_path(tool.__file__, run_name="__main__")
    (header, new), (old_header, old) = (
        load_arrays(p, "closeups", 1) for p in (options[1], shipped)
    )
    assert header == old_header
    assert {n: w.shape for n, w in new.items()} == {n: w.shape for n, w in old.items()}
    assert all(np.isfinite(w).all() for w in new.values()) and new[max(new)].any()  # a bias moved
