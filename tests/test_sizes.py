"""An enlarged picture, or one on a page with specks, is read as its plain self."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

import bms_course
from bms_course.drawing import draw
from bms_course.enlargement import find_grid, restore_black_and_white, undo_enlargement
from bms_course.pictures import ink_box, load_picture
from bms_course.shrinking import shrink_for_reading
from bms_course.specks import crop_to_drawing

AT = np.array([1500, 900])  # where (x, y) a drawing lies on its page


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


def on_page(ink, specks):
    """A page with the drawing at `AT`, and specks of 1 to 8 pixels that keep clear of it."""
    page, rng = Image.new("L", (2480, 1750)), np.random.default_rng(0)
    for i in range(specks):
        x, y = rng.integers(page.size) if i else (5, 5)
        ImageDraw.Draw(page).rectangle([x, y, x + i % 8, y + i % 8], 255)
    page.paste(Image.fromarray(np.pad(ink, 40)), (AT - 40).tolist())
    return np.asarray(page)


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


def test_pieces_of_enlarged_broken_lines_are_not_lifted_out_as_letters(ink):
    assert shrink_for_reading(enlarged(ink, 8), 8 * 25)[2] == 0


@pytest.mark.parametrize("specks", [1, 400])
def test_specks_go_and_a_distant_counter_ion_stays(specks):
    acid = draw("CC(C)Cc1ccccc1CC(=O)O", 40, style="paper").ink
    salt = Image.fromarray(np.pad(acid[ink_box(acid)], ((0, 0), (0, 200))))
    ImageDraw.Draw(salt).text((salt.width - 25, 20), "HCl", 255)
    salt = np.asarray(salt) * (np.asarray(salt) > 32)
    cropped, corner = crop_to_drawing(on_page(salt, specks))
    assert np.array_equal(cropped, salt[ink_box(salt)]) and np.array_equal(corner, AT)


@pytest.mark.parametrize("turns", [0, 1])
def test_the_answer_and_its_places_follow_the_drawing(drawn, ink, turns):
    ink = np.rot90(ink, turns)
    grain = np.random.default_rng(0).normal(225, 8, (1750, 2480))
    scan = (grain * (1 - on_page(ink, 100) / 280)).clip(0, 255).astype(np.uint8)
    both = on_page(enlarged(ink, 2), 20)
    plain, *others = bms_course.read([255 - ink, 255 - enlarged(ink, 6), scan, 255 - both])
    for result, factor, corner in zip(others, (6, 1, 2), (0, AT, AT)):
        assert result.inchi == plain.inchi == drawn.inchi
        gaps = np.linalg.norm(((result.xy - corner) / factor)[:, None] - plain.xy, axis=2)
        assert gaps.min(1).max() < 4
