import numpy as np
import pytest
from PIL import Image, ImageDraw

import bms_course

AT = np.array([1500, 900])  # where (x, y) a drawing lies on its page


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
