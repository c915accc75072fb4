import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps
from rdkit import Chem
from rdkit.Chem import Draw

from bms_course.pictures import ink_box, load_picture


@pytest.mark.parametrize("colour", ["yellow", "#ff8080", "#a0d0ff"])
def test_a_highlight_is_not_ink(molecule, colour):
    marker = Image.new("RGB", molecule.ink.shape[::-1], "white")
    ImageDraw.Draw(marker).ellipse((30, 30, 90, 80), colour)
    marked = ImageChops.multiply(marker, Image.fromarray(255 - molecule.ink).convert("RGB"))
    np.testing.assert_equal(load_picture(marked), molecule.ink)


def test_a_red_wedge_is_ink_and_not_a_highlight():
    image = Image.new("RGB", (200, 100), "white")
    pen = ImageDraw.Draw(image)
    pen.line((5, 90, 195, 90), "black", 2)
    pen.polygon([(20, 40), (150, 20), (150, 60)], "red")
    assert load_picture(image)[40, 130] > 150


@pytest.mark.parametrize("pen, paper", [("yellow", "white"), ("#33cccc", "#a0a0a0")])
def test_a_letter_as_bright_as_the_paper_shows_beside_black_lines(pen, paper):
    image = Image.new("RGBA", (100, 100), paper)
    ImageDraw.Draw(image).line((10, 10, 90, 30), "black", 2)
    ImageDraw.Draw(image).line((10, 50, 90, 70), pen, 2)
    assert load_picture(image)[60, 50] > 80


def test_a_dark_yellow_letter_shows_through_a_yellow_highlight():
    image = Image.new("RGB", (200, 200), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((5, 40, 95, 90), "yellow")
    pen.line((10, 10, 90, 30), "black", 2)
    pen.line((10, 50, 90, 70), "#cccc00", 2)
    ink = load_picture(image)
    assert ink[60, 50] > 45 and ink[85, 50] == 0


def titled(page):
    page = ImageOps.expand(page, (0, 30, 0, 0), "#303060")
    ImageDraw.Draw(page).text((5, 5), "Title", font_size=18)
    return page


def round_card(page):
    corners, dark = Image.new("L", page.size), Image.new("RGB", (700, 500), "#1e1e28")
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, page.width - 1, page.height - 1), 8, 255)
    dark.paste(page, (50, 30), corners)
    return dark


SURROUNDS = {  # each with the place (x, y) that it moves the drawing to
    "border": (lambda page: ImageOps.expand(page, 1, "#cccccc"), (1, 1)),
    "frame": (lambda page: ImageOps.expand(ImageOps.expand(page, 2), 9, "white"), (11, 11)),
    "title bar": (titled, (0, 30)),
    "side bar": (lambda page: ImageOps.expand(page, (40, 0, 0, 0), "#202020"), (40, 0)),
    "narrow dark page": (lambda page: ImageOps.expand(page, 12, "#202020"), (12, 12)),
    "wide grey page": (lambda page: ImageOps.expand(page, 300, "grey"), (300, 300)),
    "round card": (round_card, (50, 30)),
}


@pytest.mark.parametrize("surround, corner", SURROUNDS.values(), ids=SURROUNDS)
def test_what_surrounds_a_screenshot_is_not_ink(molecule, surround, corner):
    ink = load_picture(surround(Image.fromarray(255 - molecule.ink).convert("RGB")))
    drawing = np.argwhere(np.pad(molecule.ink[3:-3, 3:-3], 3)) + corner[::-1]
    assert ink[*drawing.T].min() == 255 and np.count_nonzero(ink) <= np.count_nonzero(molecule.ink)


@pytest.mark.parametrize("smiles", ["C1CCC1", "C1=CCC1", "OC1CCC1", "NC1CC1", "CC#CC", "C#C"])
def test_a_molecule_with_straight_sides_and_no_margin_is_not_a_frame(smiles):
    ink = 255 - np.asarray(Draw.MolToImage(Chem.MolFromSmiles(smiles)).convert("L"))
    ink = ink[ink_box(ink)]
    assert ((load_picture(255 - ink) > 100) >= (ink > 100)).all()
