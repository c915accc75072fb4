import numpy as np
import pytest
from PIL import Image

from bms_course.drawing import draw
from bms_course.scale.shrinking import shrink_for_reading


@pytest.fixture(scope="module")
def drawn():
    return draw("OCCc1ccc(cc1)CC(=O)NCCc1ccc(Cl)cc1", 25)


@pytest.fixture(scope="module")
def ink(drawn):
    assert set(np.unique(drawn.ink)) == {0, 255}
    return drawn.ink


def enlarged(ink, factor, name="bicubic"):
    size = round(ink.shape[1] * factor), round(len(ink) * factor)
    return np.asarray(Image.fromarray(ink).resize(size, Image.Resampling[name.upper()]))


def test_pieces_of_enlarged_broken_lines_are_not_lifted_out_as_letters(ink):
    assert shrink_for_reading(enlarged(ink, 8), 8 * 25)[2] == 0
