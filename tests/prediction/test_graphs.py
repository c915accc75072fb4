"""The ONNX graphs, shipped or converted, give the numbers of the Keras model."""

from unittest.mock import patch

import numpy as np
import pytest
from keras import ops, tree

from bms_course.config import MODEL_VERSION
from bms_course.decoding import cached_step
from bms_course.files import InputError, load_arrays, save_arrays
from bms_course.prediction.graphs import GRAPHS, architecture_key
from bms_course.prediction.guided import GuidedStepper
from bms_course.prediction.onnx_runtime import OnnxRuntime
from bms_course.reader import READER_WEIGHTS, predictor_for
from bms_course.scale import frame, stack
from bms_course.search import Stepper
from bms_course.translator import PRESETS, Translator, load_model, save_model

pytestmark = pytest.mark.slow


class Twin:
    """A runtime that runs the graphs, and compares each output with uncompiled Keras."""

    def __init__(self, path, model):
        self.onnx, self.model = OnnxRuntime.load(path), model
        self.config, self.tokenizer = model.config, model.tokenizer

    def compare(self, found, wanted):
        for name, tensor in wanted.items():
            np.testing.assert_allclose(
                found[name], ops.convert_to_numpy(tensor), 2e-3, 2e-3, err_msg="export the graphs"
            )

    def encode(self, batch, beams, slots):
        c, encoded = self.config, self.model.encode(tree.map_structure(ops.array, batch))
        state, found = self.onnx.encode(batch, beams, slots)
        self.compare(found, {name: encoded[name] for name in ("element", "offset") if c.pointer})
        self.encoded = tree.map_structure(lambda x: ops.repeat(x, beams, axis=0), encoded)
        empty = ops.zeros((len(batch["cells"]) * beams, c.heads, slots, c.width // c.heads))
        self.cache = [(empty, empty)] * c.decoder_layers
        return state, found

    def step(self, state, inputs):
        given = tree.map_structure(ops.array, inputs)
        wanted, self.cache = cached_step(self.model, self.encoded, self.cache, given)
        state, found = self.onnx.step(state, inputs)
        self.compare(found, wanted)
        return state, found


def assert_same_numbers(path, model, ink):
    """Two pictures of two sizes, with two beams that write other texts and change places."""
    inputs = [frame(each, model.config, bond_length=30).inputs for each in (ink, ink[:, :70])]
    batch = stack(inputs, max(len(each["cells"]) for each in inputs))
    step = (GuidedStepper if model.config.pointer else Stepper)(Twin(path, model), batch, 2, 8)
    texts = np.array([model.tokenizer.encode(text)[:4] for text in ("C1CC", "N1CO") * 2])
    for tokens, parents in zip(texts.T, ([0, 1, 2, 3], [0, 0, 2, 2], [1, 0, 3, 2], [0, 1, 3, 3])):
        step(tokens, np.array(parents))


@pytest.mark.parametrize("preset", PRESETS)
def test_the_shipped_graphs_of_every_preset_give_the_numbers_of_keras(preset, molecule, tmp_path):
    model, rng = Translator(PRESETS[preset]), np.random.default_rng(0)
    key = architecture_key(model.config, len(model.get_config()["tokens"]))
    assert (GRAPHS / key).is_dir(), "run tools/export_graphs.py"
    model.set_weights([w + rng.normal(0, 0.05, w.shape) for w in model.get_weights()])
    save_model(model, tmp_path / "model.npz")
    assert_same_numbers(tmp_path, model, molecule.ink)


def test_no_graph_is_left_over_from_an_old_preset():
    assert sum(path.is_dir() for path in GRAPHS.iterdir()) == len(set(PRESETS.values()))


def test_other_weights_do_not_pass_the_comparison(stored, molecule):
    model = load_model(READER_WEIGHTS)
    model.set_weights([1.01 * array for array in model.get_weights()])
    with pytest.raises(AssertionError, match="export the graphs"):
        assert_same_numbers(READER_WEIGHTS, model, molecule.ink)


def test_a_stored_model_of_another_shape_is_converted_once(
    stored, molecule, tmp_path, monkeypatch, capsys
):
    name = "v1/run"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert_same_numbers(stored / name, load_model(stored / name), molecule.ink)
    assert capsys.readouterr().err.count("Converting") == 1
    assert sorted(path.name for path in tmp_path.rglob("*.onnx")) == ["encode.onnx", "step.onnx"]
    with patch("subprocess.run", side_effect=AssertionError("converted again")):
        (result,) = predictor_for(stored / name)([molecule.ink])
    assert (result.inchi or result.reason) and "Converting" not in capsys.readouterr().err


@pytest.mark.parametrize("change", ["cut", "lost", "added"])
def test_weights_that_do_not_fit_the_graphs_are_refused(tmp_path, change):
    header, weights = load_arrays(READER_WEIGHTS, "model", MODEL_VERSION)
    if change == "lost":
        del weights[max(weights)]
    else:
        weights["0000" if change == "cut" else "9999"] = weights["0000"][1:]
    save_arrays(tmp_path / "model.npz", "model", MODEL_VERSION, header, weights)
    with pytest.raises(InputError, match="do not fit"):
        predictor_for(tmp_path)
