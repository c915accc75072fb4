"""An enlarged picture, or one on a page with specks, is read as its plain self."""

import io

import numpy as np
import pytest
from PIL import Image

from bms_course.drawing import draw
from bms_course.pictures import ink_box, load_picture
from bms_course.pictures.specks import crop_to_drawing
from bms_course.scale.enlargement import find_grid, restore_black_and_white, undo_enlargement


def enlarged(ink, factor, name="bicubic"):
    size = round(ink.shape[1] * factor), round(len(ink) * factor)
    return np.asarray(Image.fromarray(ink).resize(size, Image.Resampling[name.upper()]))


@pytest.mark.parametrize("name", ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"])
@pytest.mark.parametrize("factor", [1.25, 1.5, 2, 2.7, 7.3])
def test_the_original_pixels_come_back(ink, factor, name):
    original, corner, found = undo_enlargement(load_picture(255 - enlarged(ink, factor, name)))
    assert found == pytest.approx([factor, factor], rel=0.005) and not corner.any()
    assert np.count_nonzero(original != ink) <= 0.02 * np.count_nonzero(ink)


def test_they_come_back_from_a_cropped_jpeg(ink):
    Image.fromarray(255 - enlarged(ink, 5)[7:, 13:-4]).save(file := io.BytesIO(), "JPEG")
    original, corner, factor = undo_enlargement(load_picture(file.getvalue()))
    assert corner == pytest.approx([-3, -2], abs=0.5) and factor == pytest.approx([5, 5], abs=0.01)
    assert np.array_equal(original[ink_box(original)], ink[ink_box(ink)])


@pytest.mark.parametrize("style", ["indigo", "paper"])
def test_a_plain_picture_has_no_grid_even_as_a_jpeg(style):
    plain = draw("CCCCCCCCc1ccc2ccccc2c1", 60, style=style).ink
    Image.fromarray(255 - plain).save(file := io.BytesIO(), "JPEG", quality=40)
    assert find_grid(plain) is None and find_grid(load_picture(file.getvalue())) is None


@pytest.mark.parametrize("shape", [(1, 1), (40, 40), (3, 900), (600, 700)])
@pytest.mark.parametrize("value", [0, 100, 255])
def test_an_even_picture_is_left_alone(shape, value):
    even = np.full(shape, value, np.uint8)
    assert undo_enlargement(even)[0] is even and crop_to_drawing(even)[0] is even


def test_noise_is_rounded_away_but_a_pale_letter_is_not(ink):
    noisy = np.where(ink, 230, 20).astype(np.uint8)
    assert np.array_equal(restore_black_and_white(noisy), ink)
    noisy[2:12, 2:4] = 100
    assert restore_black_and_white(noisy) is noisy
