"""A translator exported to ONNX, used with neither Keras nor the course."""

import json
import subprocess
import sys

import keras
import numpy as np
import pytest

from bms_course.files import InputError
from bms_course.serving import export_translator
from bms_course.translator import Config, Translator

pytestmark = pytest.mark.slow
SERVE = """
import json, sys
sys.modules.update(dict.fromkeys(["bms_course", "keras", "tensorflow"]))
import numpy as np
import onnxruntime

def run(name, arrays):
    graph = onnxruntime.InferenceSession(f"served/{name}.onnx")
    found = graph.run(None, {given.name: arrays[given.name] for given in graph.get_inputs()})
    return dict(zip((output.name for output in graph.get_outputs()), found))

batch, steps = dict(np.load("batch.npz")), []
state = run("encode", batch) | {f"cache{i}": np.zeros((2, 2, 0, 8), "f4") for i in range(2)}
for tokens in batch["tokens"].T:
    found = run("step", state | {"tokens": tokens[:, None]})
    state |= {f"cache{i}": found[f"new_cache{i}"] for i in range(2)}
    steps.append(found["log_probs"].tolist())
print(json.dumps(steps))
"""


@pytest.fixture(scope="module")
def model():
    """It has a layer of the user's own, which an export must keep."""
    sizes = {"width": 16, "heads": 2, "hidden": 16, "vit_blocks": 0, "encoder_layers": 0}
    model = Translator(Config(page=(32, 64), decoder_layers=1, **sizes), ["C", "Cl", "é"])
    model.head.activation = keras.activations.tanh
    return model


@pytest.mark.skipif(keras.backend.backend() != "tensorflow", reason="TensorFlow traces the graphs")
def test_the_export_alone_gives_the_numbers_of_keras(model, tmp_path):
    rng = np.random.default_rng(0)
    batch = {
        "patches": rng.integers(256, size=(2, 3, 256), dtype=np.uint8),
        "cells": rng.integers(2, size=(2, 3, 2), dtype=np.int32),
        "patch_mask": np.array([[1, 1, 1], [1, 1, 0]], bool),
        "tokens": np.array([[1, 4, 5], [1, 6, 4]], np.int32),
    }
    np.savez(tmp_path / "batch.npz", **batch)
    export_translator(model, tmp_path / "served")
    steps = json.loads(subprocess.check_output([sys.executable, "-c", SERVE], cwd=tmp_path))
    wanted = keras.ops.log_softmax(model(batch)["logits"])
    np.testing.assert_allclose(np.swapaxes(steps, 0, 1), wanted, atol=1e-4)
    about = json.loads((tmp_path / "served" / "model.json").read_text())
    assert about["tokens"][4:] == ["C", "Cl", "é"]


def test_another_backend_is_refused(model, tmp_path, monkeypatch):
    monkeypatch.setattr(keras.backend, "backend", lambda: "jax")
    with pytest.raises(InputError, match="KERAS_BACKEND=tensorflow"):
        export_translator(model, tmp_path / "served")
    assert not any(tmp_path.iterdir())


def test_an_earlier_export_is_not_overwritten(model, tmp_path):
    (tmp_path / "encode.onnx").write_text("earlier")
    with pytest.raises(InputError, match="already exists"):
        export_translator(model, tmp_path)
    assert (tmp_path / "encode.onnx").read_text() == "earlier"
