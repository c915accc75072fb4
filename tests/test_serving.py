"""The SavedModel of a translator, against the course's own framing and greedy search."""

import io
import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import keras
import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

from bms_course.batches import frame, stack
from bms_course.decoding import Compiled, Stepper, greedy
from bms_course.files import InputError
from bms_course.inchi import END, PAD, START, UNKNOWN
from bms_course.pictures import load_picture, to_png
from bms_course.serving import export_translator, graph_ink, graph_patches, graph_scale
from bms_course.translator import PRESETS, Translator

on_tensorflow = pytest.mark.skipif(
    keras.backend.backend() != "tensorflow", reason="a SavedModel needs TensorFlow's backend"
)
TINY = {"width": 16, "heads": 2, "hidden": 16, "vit_blocks": 1, "max_tokens": 6}
SERVE = """
import json, sys
sys.modules.update(dict.fromkeys(["bms_course", "keras", "rdkit"]))
import tensorflow as tf

answers = []
for folder in sys.argv[1:]:
    served = tf.saved_model.load(folder)
    for i in range(3):
        png, length = tf.io.read_file(f"{i}.png"), tf.constant(40, "float64")
        found = served.signatures["serving_default"](png=png, bond_length=length)
        text = found["text"].numpy().decode()
        answers.append((text, float(found["score"]), bool(found["finished"])))
print(json.dumps(answers))
"""


def tiny(preset, end_bias, **changes):
    """An untrained model that would write the forbidden tokens if it were allowed to."""
    keras.utils.set_random_seed(0)
    model = Translator(replace(PRESETS[preset], **TINY, **changes), ["C", "Cl", "=", "é"])
    bias = np.zeros(len(model.tokenizer), "float32")
    bias[[PAD, START, UNKNOWN]], bias[END] = 12, end_bias
    model.head.bias.assign(bias)
    return model


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """One model that never ends its text, and one with a page that ends as soon as it may."""
    folder = tmp_path_factory.mktemp("exported")
    models = {
        "endless": tiny("small", -20, filters=4),
        "hasty": tiny("base", 10, page=(40, 72), encoder_layers=1, decoder_layers=1),
    }
    for name, model in models.items():
        export_translator(model, folder / name)
    return folder, models


@on_tensorflow
def test_a_process_without_keras_or_the_course_writes_what_greedy_does(exported, rows):
    folder, models = exported
    pngs, wanted = [png for _, png, _ in rows[:3]], []
    for i, png in enumerate(pngs):
        (folder / f"{i}.png").write_bytes(png)
    for model in models.values():
        framed = [frame(load_picture(png), model.config, bond_length=40).inputs for png in pngs]
        batch = stack(framed, max(len(inputs["cells"]) for inputs in framed))
        found = greedy(Stepper(Compiled(model), batch), len(pngs), model.config.max_tokens)
        wanted += [(model.tokenizer.decode(row), score, END in row) for row, score in zip(*found)]
    command = [sys.executable, "-c", SERVE, *models]
    child = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    texts, scores, finished = zip(*json.loads(child.stdout))
    assert list(zip(texts, finished)) == [(text, ended) for text, _, ended in wanted]
    assert scores == pytest.approx([score for _, score, _ in wanted], abs=5e-3)
    assert all(texts) and finished == (False,) * 3 + (True,) * 3


@on_tensorflow
def test_the_saved_graph_names_bad_input(exported, molecule):
    served, png = tf.saved_model.load(str(exported[0] / "endless")), to_png(molecule.ink)
    stripes = np.zeros((400, 400), np.uint8)
    stripes[::4] = 255
    for picture, length, cause in [
        (to_png(np.zeros((9, 9), np.uint8)), 30, "blank"),
        (to_png(255 - molecule.ink), 30, "white paper"),
        (b"no picture", 30, "format"),
        *((png, length, "plausible") for length in (0, -30, np.nan, np.inf, 1e-3)),
        (png, 1e4, "no patch"),
        (to_png(stripes), 16, "more than 512"),
    ]:
        with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
            served.read(tf.constant(picture), tf.constant(length, "float64"))


@pytest.mark.parametrize("preset", ["small", "quick", "base", "tiny"])
@pytest.mark.parametrize("length", [13.0, 31.7])
def test_the_graph_cuts_the_patches_that_frame_does(molecule, preset, length):
    config, png = PRESETS[preset], to_png(molecule.ink)
    wanted = frame(load_picture(png), config, bond_length=length).inputs
    found = graph_patches(graph_scale(graph_ink(png), config, length), config)
    assert found.keys() == wanted.keys()
    for name, array in wanted.items():
        np.testing.assert_allclose(
            found[name].numpy().astype(int), array.astype(int), atol=2 * (name == "patches")
        )


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "transparent"])
def test_every_kind_of_png_gives_the_same_ink(molecule, mode):
    ink, file = np.where(molecule.ink > 127, 255, 0).astype(np.uint8), io.BytesIO()
    clear = Image.fromarray(np.dstack([0 * ink] * 3 + [ink]))
    (clear if mode == "transparent" else Image.fromarray(255 - ink).convert(mode)).save(file, "PNG")
    assert np.array_equal(graph_ink(file.getvalue()), ink)


def test_a_pointer_and_another_backend_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="pointer"):
        export_translator(SimpleNamespace(config=PRESETS["reader"]), tmp_path / "served")
    monkeypatch.setattr(keras.backend, "backend", lambda: "jax")
    with pytest.raises(InputError, match="KERAS_BACKEND=tensorflow"):
        export_translator(SimpleNamespace(config=PRESETS["small"]), tmp_path / "served")
    assert not any(tmp_path.iterdir())


@on_tensorflow
def test_an_earlier_export_is_not_overwritten(exported):
    folder, models = exported
    with pytest.raises(InputError, match="already exists"):
        export_translator(models["hasty"], folder / "endless")
