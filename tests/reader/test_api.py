import io
import itertools
import pkgutil
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

import bms_course
from bms_course.drawing import draw
from bms_course.reader import stages
from bms_course.reader.views import FIRST_VIEW, View, frame_view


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


@pytest.mark.parametrize(
    "collect",
    [iter, tuple, pd.Series, np.array, lambda paths: np.array(list(map(str, paths))), enumerate],
    ids=["iterator", "tuple", "Series", "array of paths", "array of names", "dict"],
)
def test_any_iterable_gives_a_list(picture, molecule, collect):
    given = collect([picture, picture.with_name("gone.png")])
    results = bms_course.read(dict(given) if collect is enumerate else given)
    assert [result.inchi for result in results] == [molecule.inchi, ""]


def test_buffers_open_files_and_masks_are_single_pictures(picture, molecule):
    png, mask = picture.read_bytes(), molecule.ink > 127
    masks = [each.astype(kind) for each in (mask, ~mask) for kind in (bool, np.uint8, int, float)]
    for given in (png, bytearray(png), memoryview(png), io.BytesIO(png), *masks):
        assert bms_course.read(given).inchi == molecule.inchi


def test_an_item_that_is_no_picture_costs_only_itself(picture, molecule):
    (closed := Image.open(picture)).close()
    (opened := picture.open("rb")).close()
    arrays = np.zeros(5), np.zeros((0, 3)), np.full((9, 9), np.nan), np.array([["a"]])
    items = [None, np.nan, 3, "", "a\0b", b"", [picture], picture.parent, closed, opened, *arrays]
    *bad, good = bms_course.read([*items, picture])
    assert [(result.inchi, bool(result.reason)) for result in bad] == [("", True)] * len(items)
    assert good.inchi == molecule.inchi


def test_several_pages_are_not_read_as_the_first(picture, tmp_path):
    page = Image.open(picture)
    page.save(tmp_path / "two.tif", save_all=True, append_images=[page])
    assert "2 pages" in bms_course.read(tmp_path / "two.tif").reason


@pytest.mark.parametrize(
    "stage",
    ["pictures.loading.ink_of", "reader.page.undo_enlargement", "reader.views.frame"],
)
def test_running_out_of_memory_costs_one_picture(picture, molecule, stage):
    real, calls = pkgutil.resolve_name(f"bms_course.{stage}"), itertools.count()

    def fail_once(*args):
        if next(calls) == 0:
            raise MemoryError
        return real(*args)

    with patch(f"bms_course.{stage}", fail_once):
        lost, spared = bms_course.read([picture, picture])
    assert (lost.inchi, spared.inchi) == ("", molecule.inchi) and "memory" in lost.reason


def test_running_out_of_memory_for_a_later_view_costs_only_that_view(picture, molecule):
    def first_only(page, view, config):
        if view != FIRST_VIEW:
            raise MemoryError
        return frame_view(page, view, config)

    with patch.multiple(stages, frame_view=first_only, ROUNDS=[(2, 1, [View()])]):
        assert bms_course.read(picture).inchi == molecule.inchi
