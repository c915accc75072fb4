import numpy as np
from PIL import Image

from bms_course.scale.shrinking import shrink_for_reading


def enlarged(ink, factor, name="bicubic"):
    size = round(ink.shape[1] * factor), round(len(ink) * factor)
    return np.asarray(Image.fromarray(ink).resize(size, Image.Resampling[name.upper()]))


def test_pieces_of_enlarged_broken_lines_are_not_lifted_out_as_letters(ink):
    assert shrink_for_reading(enlarged(ink, 8), 8 * 25)[2] == 0
