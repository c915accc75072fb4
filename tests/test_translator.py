"""A saved model comes back whole or is refused, whatever its user has changed in it."""

import keras
import numpy as np
import pytest

from bms_course.distribution import detect
from bms_course.encoder import FeedForward
from bms_course.files import InputError
from bms_course.reader import predictor_for
from bms_course.translator import Config, Translator, load_model, save_model

pytestmark = pytest.mark.slow
CONFIG = Config(
    page=(32, 64), width=16, heads=2, hidden=16, vit_blocks=0, encoder_layers=0, decoder_layers=1
)


class Doubled(FeedForward):
    def call(self, x):
        return 2 * super().call(x)


class Shifted(Translator):
    def encode(self, batch, training=False):
        return super().encode(batch | {"patches": batch["patches"] // 2}, training)


def replace_layer(owner, name, layer):
    """Keras forbids new layers in a built one, until it is unlocked."""
    owner._tracker.unlock()
    setattr(owner, name, layer)


def swapped_class():
    model = Translator(CONFIG)
    model.decoder.stack[0].feed_forward.__class__ = Doubled
    return model


def assigned_layer():
    model = Translator(CONFIG)
    replace_layer(model.decoder.stack[0], "feed_forward", Doubled(16, 16))
    return model


def other_activation():
    model = Translator(CONFIG)
    model.head.activation = keras.activations.tanh
    return model


def replaced_call():
    model = Translator(CONFIG)
    stock = (layer := model.decoder.stack[0].feed_forward).call
    layer.call = lambda x: -stock(x)
    return model


def subclass():
    return Shifted(CONFIG)


each_change = pytest.mark.parametrize(
    "build", [swapped_class, assigned_layer, other_activation, replaced_call, subclass]
)


def logits(model):
    batch = {
        "patches": np.arange(512).astype(np.uint8).reshape(1, 2, 256),
        "cells": np.array([[(0, 0), (1, 1)]], np.int32),
        "patch_mask": np.ones((1, 2), bool),
        "tokens": np.array([[1, 5]], np.int32),
    }
    return keras.ops.convert_to_numpy(model(batch)["logits"])


@each_change
def test_a_changed_model_is_refused_unless_it_is_loaded_into_its_like(build, tmp_path):
    wanted, path, into = logits(model := build()), tmp_path / "model.npz", build()
    save_model(model, path)
    for load in (load_model, predictor_for, lambda path: load_model(path, Translator(CONFIG))):
        with pytest.raises(InputError, match="model.npz: was saved with"):
            load(path)
    assert not np.allclose(logits(into), wanted)
    np.testing.assert_allclose(logits(load_model(path, into)), wanted, atol=1e-6)


@each_change
def test_a_changed_model_in_a_keras_file_is_whole_or_refused(build, tmp_path):
    wanted = logits(model := build())
    model.save(tmp_path / "model.keras")
    try:
        back = keras.saving.load_model(tmp_path / "model.keras", {"Shifted": Shifted})
    except (InputError, TypeError) as error:  # Keras wraps ours
        assert "was saved with" in str(error)
    else:
        np.testing.assert_allclose(logits(back), wanted, atol=1e-6)


def test_a_stock_model_is_not_loaded_into_a_changed_one(tmp_path):
    save_model(Translator(CONFIG), tmp_path / "model.npz")
    with pytest.raises(InputError, match="no layer"):
        load_model(tmp_path, other_activation())


@pytest.mark.parametrize("policy", ["float32", "mixed_bfloat16"])
def test_a_stock_model_has_no_custom_layers(policy, tmp_path, request):
    keras.config.set_dtype_policy(policy)
    request.addfinalizer(lambda: keras.config.set_dtype_policy("float32"))
    with detect().scope():
        model = Translator(CONFIG)
    wanted = logits(model)
    model.compile("adam", "mse", metrics=["mae"])
    assert model.custom_layers() == []
    save_model(model, tmp_path / "model.npz")
    np.testing.assert_array_equal(logits(load_model(tmp_path)), wanted)


def test_a_trained_model_has_none_and_comes_back_from_a_keras_file(stored, tmp_path):
    (model := load_model(stored / "v2" / "run")).save(tmp_path / "model.keras")
    back = keras.saving.load_model(tmp_path / "model.keras")
    assert model.custom_layers() == back.custom_layers() == []
    np.testing.assert_array_equal(logits(back), logits(model))
