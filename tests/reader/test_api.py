import numpy as np
import pytest
from PIL import Image, ImageDraw

import bms_course
from bms_course.drawing import draw


@pytest.fixture(scope="module")
def ibuprofen():
    return draw("CC(C)Cc1ccc(cc1)[C@H](C)C(=O)O", 40)


def test_a_path_an_image_and_an_array_give_the_same_answer(ibuprofen, tmp_path):
    image = Image.fromarray(255 - ibuprofen.ink)
    image.save(tmp_path / "a.png")
    for picture in (tmp_path / "a.png", str(tmp_path / "a.png"), image, np.asarray(image)):
        result = bms_course.read(picture)
        assert result.inchi == ibuprofen.inchi and 0.5 < result.confidence <= 1
    assert "@" in result.smiles and "<svg" in result._repr_svg_()


def test_what_cannot_be_read_gets_a_reason_and_spares_the_rest(ibuprofen, tmp_path):
    page = Image.new("L", (420, 130), 255)
    ImageDraw.Draw(page).text((10, 10), "There is no molecule in these words.\n" * 5, font_size=20)
    *bad, good = bms_course.read([np.zeros((50, 50)), tmp_path / "gone.png", page, ibuprofen.ink])
    assert [(result.inchi, bool(result.reason)) for result in bad] == [("", True)] * 3
    assert good.inchi == ibuprofen.inchi
    assert bms_course.read([]) == []
