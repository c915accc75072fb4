import numpy as np
import pytest
from PIL import Image, ImageDraw

from bms_course.drawing import draw
from bms_course.pictures import ink_box
from bms_course.pictures.specks import crop_to_drawing

AT = np.array([1500, 900])  # where (x, y) a drawing lies on its page


def on_page(ink, specks):
    """A page with the drawing at `AT`, and specks of 1 to 8 pixels that keep clear of it."""
    page, rng = Image.new("L", (2480, 1750)), np.random.default_rng(0)
    for i in range(specks):
        x, y = rng.integers(page.size) if i else (5, 5)
        ImageDraw.Draw(page).rectangle([x, y, x + i % 8, y + i % 8], 255)
    page.paste(Image.fromarray(np.pad(ink, 40)), (AT - 40).tolist())
    return np.asarray(page)


@pytest.mark.parametrize("specks", [1, 400])
def test_specks_go_and_a_distant_counter_ion_stays(specks):
    acid = draw("CC(C)Cc1ccccc1CC(=O)O", 40, style="paper").ink
    salt = Image.fromarray(np.pad(acid[ink_box(acid)], ((0, 0), (0, 200))))
    ImageDraw.Draw(salt).text((salt.width - 25, 20), "HCl", 255)
    salt = np.asarray(salt) * (np.asarray(salt) > 32)
    cropped, corner = crop_to_drawing(on_page(salt, specks))
    assert np.array_equal(cropped, salt[ink_box(salt)]) and np.array_equal(corner, AT)
