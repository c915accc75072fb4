from itertools import product

import numpy as np
import pytest

from bms_course.prediction import Predictor
from bms_course.scale.framing import MAX_PATCHES, Framed
from bms_course.translator import load_model

pytestmark = pytest.mark.slow


def test_in_keras_every_picture_is_decoded_once_and_in_one_of_a_few_shapes(stored, monkeypatch):
    predictor, shapes, rng = (
        Predictor(load_model(stored / "v1/run")),
        set(),
        np.random.default_rng(0),
    )

    def decode(framed, height, patches, beams):
        shapes.add((height * beams, patches))
        sizes = [len(picture.inputs["cells"]) for picture in framed]
        assert len(sizes) <= height and max(sizes) <= patches
        return [[size] for size in sizes]

    monkeypatch.setattr(predictor, "_decode", decode)
    monkeypatch.setattr(predictor, "_result", lambda size: size)
    for count, beams in product(range(1, 80), (1, 2, 4)):
        sizes = rng.integers(1, rng.integers(2, MAX_PATCHES), count).tolist()
        framed = [Framed({"cells": np.zeros((size, 2))}, 1, 0) for size in sizes]
        assert predictor.candidates(framed, beams) == [[size] for size in sizes]
    assert 2 < len(shapes) <= 14  # each is compiled
